import unittest

from account import Account


def after(misses):
    account = Account("secret")
    for _ in range(misses):
        account.log_in("guess", now=0)
    return account


class Lockout(unittest.TestCase):
    # criterion: US1/AC1
    def test_a_locked_account_refuses_its_password(self):
        self.assertIs(after(3).log_in("secret", now=1), False)

    # criterion: US1/AC2
    def test_a_login_resets_the_count(self):
        account = after(2)
        self.assertIs(account.log_in("secret", now=1), True)
        self.assertEqual(account.misses, 0)

    def test_fr_001_three_misses_lock(self):
        self.assertEqual([after(misses).is_locked(now=1) for misses in (2, 3)], [False, True])

    def test_fr_002_the_lock_expires(self):
        self.assertEqual([after(3).is_locked(now) for now in (899, 900)], [True, False])
