# Runs start in the folder that this was deployed from. For a workspace elsewhere, set
# ESCAPES_WORKSPACE when you deploy, or pass `-p workspace=DIR` to a run. See docs/prefect.md.
name: escapes

definitions:
  defaults: &defaults
    work_pool: {name: escapes}
    parameters: {workspace: "{{ $ESCAPES_WORKSPACE }}"}

deployments:
  - {<<: *defaults, name: mine, entrypoint: "flows/mine.py:mine"}
  - {<<: *defaults, name: verify, entrypoint: "flows/verify.py:verify"}
  - {<<: *defaults, name: assemble, entrypoint: "flows/assemble.py:assemble"}
  - {<<: *defaults, name: freeze, entrypoint: "flows/freeze.py:freeze"}
  - {<<: *defaults, name: run, entrypoint: "flows/run.py:run"}
  - {<<: *defaults, name: match, entrypoint: "flows/match.py:match"}
  - {<<: *defaults, name: score, entrypoint: "flows/score.py:score"}
  - <<: *defaults
    name: build
    entrypoint: flows/build.py:build
    # Scores the sealed scans against what has been reported since. It spends nothing.
    schedules:
      - {slug: forward, cron: "0 3 25 * *", timezone: UTC, parameters: {forward: true}}
  - <<: *defaults
    name: scan
    entrypoint: flows/scan.py:scan
    concurrency_limit: 1
    # Paused, since it spends money.
    schedules:
      - {slug: monthly, cron: "0 3 1 * *", timezone: UTC, active: false}
