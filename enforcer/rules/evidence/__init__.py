"""Whether a pass is proven."""
