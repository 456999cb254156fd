"""The long-running process that leases jobs from the bot."""
