"""From support vectors to decision values for new rows."""
