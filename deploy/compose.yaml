# sh docker/passwords.sh && docker compose up --build --detach
name: aiswake

x-service: &service
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  logging: {driver: local} # which rotates

x-aiswake: &aiswake
  <<: *service
  build: {context: .., dockerfile: deploy/Dockerfile}
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]

x-check: &check
  interval: 15s
  timeout: 10s
  retries: 4
  start_period: 2m

services:
  kafka:
    <<: *service
    image: apache/kafka:3.9.1
    environment:
      CLUSTER_ID: YWlzd2FrZS1jb21wb3NlMQ
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_LISTENERS: INSIDE://:19092,OUTSIDE://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:19092,OUTSIDE://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,OUTSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_LOG_RETENTION_HOURS: 168 # the longest outage that loses nothing
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    stop_grace_period: 1m
    healthcheck:
      <<: *check
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:19092", --list]
      timeout: 30s

  mongo:
    <<: *service
    image: mongo:8.0
    environment:
      MONGO_INITDB_DATABASE: aiswake
      MONGO_INITDB_ROOT_USERNAME: root
      MONGO_INITDB_ROOT_PASSWORD: ${MONGO_ROOT_PASSWORD:?run docker/passwords.sh}
      WORKER_PASSWORD: ${MONGO_WORKER_PASSWORD:?run docker/passwords.sh}
      PAGE_PASSWORD: ${MONGO_PAGE_PASSWORD:?run docker/passwords.sh}
    ports: ["127.0.0.1:27017:27017"]
    volumes:
      - mongo:/data/db
      - ./docker/mongo-users.js:/docker-entrypoint-initdb.d/users.js:ro
    stop_grace_period: 1m
    healthcheck:
      <<: *check
      # By its name: while the users are being made, it listens on loopback alone.
      test: [CMD, mongosh, --quiet, --host, mongo, --eval, "db.adminCommand('ping')"]

  feed:
    <<: *aiswake
    command: feed ${SOURCES:-udp://0.0.0.0:10110}
    environment:
      AISWAKE_KAFKA: kafka:19092
      AISWAKE_LISTEN: 0.0.0.0:9472
    ports: ["127.0.0.1:10110:10110/udp"]
    depends_on:
      kafka: {condition: service_healthy}
    stop_grace_period: 45s
    healthcheck:
      <<: *check
      test:
        - CMD
        - python
        - -c
        - import urllib.request as r; r.urlopen("http://127.0.0.1:9472/readyz")

  worker:
    <<: *aiswake
    command: run
    environment:
      AISWAKE_KAFKA: kafka:19092
      AISWAKE_MONGO: mongodb://worker:${MONGO_WORKER_PASSWORD:?}@mongo:27017/aiswake
      AISWAKE_LISTEN: 0.0.0.0:9470
      AISWAKE_MAX_ERROR: ${MAX_ERROR:-25}
    depends_on:
      feed: {condition: service_healthy} # it has made the topic by then
      mongo: {condition: service_healthy}
    stop_grace_period: 3m # to store every open window
    healthcheck:
      <<: *check
      test:
        - CMD
        - python
        - -c
        - import urllib.request as r; r.urlopen("http://127.0.0.1:9470/healthz")

  page:
    <<: *aiswake
    command: serve
    environment:
      AISWAKE_MONGO: mongodb://page:${MONGO_PAGE_PASSWORD:?}@mongo:27017/aiswake
      AISWAKE_LISTEN: 0.0.0.0:9471
    ports: ["127.0.0.1:9471:9471"]
    depends_on:
      mongo: {condition: service_healthy}
    healthcheck:
      <<: *check
      test:
        - CMD
        - python
        - -c
        - import urllib.request as r; r.urlopen("http://127.0.0.1:9471/readyz")

  prometheus:
    <<: *service
    image: prom/prometheus:v3.5.0
    command:
      - --config.file=/etc/prometheus/prometheus.yaml
      - --storage.tsdb.path=/prometheus
      - --storage.tsdb.retention.time=90d
    ports: ["127.0.0.1:9090:9090"]
    volumes: ["prometheus:/prometheus", "./prometheus:/etc/prometheus:ro"]
    healthcheck:
      <<: *check
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:9090/-/ready"]

  grafana:
    <<: *service
    image: grafana/grafana:12.3.1
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?run docker/passwords.sh}
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/aiswake/dashboards/compression.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - grafana:/var/lib/grafana
      - ./grafana/provisioning/datasources:/etc/grafana/provisioning/datasources:ro
      - ./grafana/provisioning/dashboards:/etc/grafana/provisioning/dashboards:ro
      - ./grafana/dashboards:/etc/aiswake/dashboards:ro
    depends_on:
      prometheus: {condition: service_healthy}
    healthcheck:
      <<: *check
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:3000/api/health"]

volumes:
  kafka:
  mongo:
  prometheus:
  grafana:
