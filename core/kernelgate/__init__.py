"""What the bot, the runner and the command line share."""
