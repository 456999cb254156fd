"""The local GitHub's web pages. They show public repositories only, and have no passwords."""
