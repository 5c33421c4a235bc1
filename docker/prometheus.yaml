scrape_configs:
  - job_name: driftvote
    scrape_interval: 5s
    dns_sd_configs: # finds every replica of a role
      - names: [generator, model, evaluator]
        type: A
        port: 9464
