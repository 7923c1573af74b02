MISSES, LOCKED_FOR = 3, 900


class Account:
    def __init__(self, password):
        self.password, self.misses, self.locked_until = password, 0, 0

    def is_locked(self, now):
        return now < self.locked_until

    def log_in(self, password, now):
        if self.is_locked(now):
            return False
        self.misses = 0 if password == self.password else self.misses + 1
        if self.misses == MISSES:
            self.misses, self.locked_until = 0, now + LOCKED_FOR
        return password == self.password
