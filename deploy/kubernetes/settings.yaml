# For the feed and the workers. Any option that both have can stand here.
apiVersion: v1
kind: ConfigMap
metadata:
  name: aiswake
data:
  AISWAKE_KAFKA: kafka:9092
  AISWAKE_TOPIC: ais
  AISWAKE_LOG_FORMAT: json
