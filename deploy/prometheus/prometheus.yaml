global:
  scrape_interval: 15s
  evaluation_interval: 30s

rule_files:
  - alerts.yaml

# The alerts know the processes by these two job names.
scrape_configs:
  - job_name: aiswake-worker
    dns_sd_configs: # one address for each worker
      - names: [worker]
        type: A
        port: 9470
        refresh_interval: 10s
  - job_name: aiswake-feed
    static_configs:
      - targets: ["feed:9472"]
