import unittest

import shop


class Cart(unittest.TestCase):
    def test_cart_1_total(self):
        self.assertEqual(shop.total([2, 3]), 5)

    def test_cart_2_coupon(self):
        self.assertEqual(shop.total([200], coupon="TEN"), 180)

    def test_cart_3_shipping(self):
        self.assertTrue(hasattr(shop, "shipping"))
        self.assertEqual(shop.shipping(50), 0)
