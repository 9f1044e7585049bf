"""The one way in which steps fit spaces to judgements, whatever their kind."""
