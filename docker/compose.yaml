# A pipeline on a drifting stream: docker compose -f docker/compose.yaml up --build
name: driftvote

x-worker: &worker
  build:
    context: ..
    dockerfile: docker/Dockerfile
  volumes:
    - ./pipeline.toml:/etc/driftvote/pipeline.toml:ro
    - kernels:/home/driftvote/.cache
  depends_on:
    kafka:
      condition: service_healthy
  healthcheck:
    test:
      - CMD
      - python
      - -c
      - import urllib.request; urllib.request.urlopen("http://127.0.0.1:9464/healthz")
    start_period: 60s
  restart: on-failure
  stop_grace_period: 30s

services:
  kafka:
    image: apache/kafka:4.2.0
    ports:
      - 127.0.0.1:9092:9092
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: WORKERS://:19092,HOST://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: WORKERS://kafka:19092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: WORKERS:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: WORKERS
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
    volumes:
      - topics:/var/lib/kafka/data
    healthcheck:
      test: /opt/kafka/bin/kafka-topics.sh --bootstrap-server kafka:19092 --list
      interval: 5s
      timeout: 15s
      retries: 20

  generator:
    <<: *worker
    command: run /etc/driftvote/pipeline.toml --role generator --listen 0.0.0.0:9464

  model:
    <<: *worker
    command: run /etc/driftvote/pipeline.toml --role model --listen 0.0.0.0:9464

  evaluator:
    <<: *worker
    command: run /etc/driftvote/pipeline.toml --role evaluator --listen 0.0.0.0:9464

  prometheus:
    image: prom/prometheus:v3.5.0
    ports:
      - 127.0.0.1:9090:9090
    volumes:
      - ./prometheus.yaml:/etc/prometheus/prometheus.yml:ro

volumes:
  kernels:
  topics:
