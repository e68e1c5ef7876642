name: sayonce

# Workers run the flows from the installed package. With no step at all here,
# Prefect would copy the whole folder that you deploy from at the start of each run.
pull:
  - prefect.deployments.steps.set_working_directory:
      directory: .

definitions:
  pool: &pool
    name: sayonce
    job_variables:
      # For sayonce.toml and outputs/; a worker's own folder is temporary.
      # It is the folder you deploy from, and has to exist on every worker.
      working_dir: "{{ $PWD }}"
      env:
        PREFECT_FLOWS_HEARTBEAT_FREQUENCY: "30"

deployments:
  - name: default
    description: Write one article from a brief.
    entrypoint: sayonce_flows.write.write_article
    work_pool: *pool
    # `sayonce serve` reads these too.
    schedules:
      - slug: weekly-example
        cron: 0 7 * * mon
        timezone: Europe/Berlin
        active: false
        parameters:
          brief:
            topic: What to do in the garden this week
            words: 1200
          approve_article: true

  - name: default
    description: Publish a written article, or update it.
    entrypoint: sayonce_flows.publish.publish_article
    work_pool: *pool

  # `sayonce serve` schedules these two from [calendar] in sayonce.toml.
  # On another server, make them active here.
  - name: default
    description: Start the calendar's articles that are due, and publish those whose date has come.
    entrypoint: sayonce_flows.calendar.run.run_calendar
    work_pool: *pool
    schedules:
      - { slug: default, cron: "*/15 * * * *", active: false }

  - name: default
    description: Propose topics, drop what is covered, reorder the backlog, and take its top topic.
    entrypoint: sayonce_flows.calendar.backlog.tend_backlog
    work_pool: *pool
    schedules:
      - { slug: default, cron: 0 6 * * mon, active: false }

  - name: default
    description: Resume the articles whose worker has died.
    entrypoint: sayonce_flows.recovery.recover_runs
    work_pool: *pool
    triggers:
      - name: A run has gone silent
        type: event
        posture: Proactive
        match_related:
          prefect.resource.role: flow
          prefect.resource.name:
            [write-article, publish-article, run-calendar, tend-backlog, recover-runs]
        for_each: [prefect.resource.id]
        after:
          - prefect.flow-run.Pending
          - prefect.flow-run.heartbeat
        expect:
          - prefect.flow-run.heartbeat
          - prefect.flow-run.Suspended
          - prefect.flow-run.Completed
          - prefect.flow-run.Failed
          - prefect.flow-run.Cancelled
          - prefect.flow-run.Rejected
          - prefect.flow-run.Skipped
        # Two heartbeats, and longer than PostgreSQL takes to free a dead machine's locks.
        within: 70
