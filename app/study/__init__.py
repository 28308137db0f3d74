"""Studies: blocks of trials under set conditions, with a recording and a row for each."""
