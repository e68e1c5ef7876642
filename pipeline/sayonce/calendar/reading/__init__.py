"""From a spreadsheet as people export it to briefs with dates."""
