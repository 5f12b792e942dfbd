"""Works out gaps, causes and their ranking from an audit's results, and writes every report."""
