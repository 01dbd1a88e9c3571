"""The page's files. This is a package so that a wheel includes them."""
