"""The words that every layer shares: methods, calls, evidence, profiles and the record of an audit."""
