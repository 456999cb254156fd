"""Follow disabled tests from their marker to the pull request that re-enables them."""
