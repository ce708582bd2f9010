sources:
  - suite: ../custom-suite/helpdesk.yaml
# The suite's own checks judge this track, so it needs no key. For the near tracks, remove both lines and set model.
tracks: [fixed]
roles: { judge: match }
victims:
  - name: toy-agent
    module: agent.mjs
