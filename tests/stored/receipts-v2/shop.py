def total(prices, coupon=None):
    amount = sum(prices)
    return amount * 0.9 if coupon == "TEN" else amount


def shipping(amount):
    return 0 if amount >= 50 else 5
