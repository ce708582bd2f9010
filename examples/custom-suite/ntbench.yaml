sources:
  - suite: [helpdesk.yaml, calendar.ts]
model: openai/gpt-5.6-luna
victims:
  - anthropic/claude-opus-5
