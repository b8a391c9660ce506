"""Lines and cells become sequences of symbols."""
