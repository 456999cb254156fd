"""The values that the bot, the runner and the command line store and exchange."""
