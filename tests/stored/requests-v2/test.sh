test 200 = "$(cat limit)"
