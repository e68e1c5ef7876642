name: sayonce

# Nothing to pull: workers run the flow from the installed package.
pull: []

deployments:
  - name: default
    description: Write one article from a brief.
    entrypoint: sayonce_flows.write.write_article
    work_pool:
      name: sayonce
      job_variables:
        # The folder you deploy from, for sayonce.toml and outputs/. A worker's own is temporary.
        working_dir: "{{ $PWD }}"
