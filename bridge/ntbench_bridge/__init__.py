"""Serves the real AgentDojo and AgentDyn suites to ntbench, as JSON-RPC on standard input and output."""
