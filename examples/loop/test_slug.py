from slug import slugify

for title, wanted in {"Hello World": "hello-world", "Plan, act, observe!": "plan-act-observe"}.items():
    assert slugify(title) == wanted, f"{title!r} gave {slugify(title)!r}, not {wanted!r}"
print("2 passed")
