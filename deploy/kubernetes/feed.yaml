# Put your receivers in `args`.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: aiswake-feed
spec:
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {app.kubernetes.io/name: aiswake-feed}
  template:
    metadata:
      labels: {app.kubernetes.io/name: aiswake-feed}
    spec:
      terminationGracePeriodSeconds: 45 # to send what it holds
      automountServiceAccountToken: false
      enableServiceLinks: false # their variables would begin with AISWAKE_
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: feed
          image: aiswake:cpu
          args: [feed, "udp://0.0.0.0:10110"]
          envFrom:
            - configMapRef: {name: aiswake}
          env:
            - {name: AISWAKE_LISTEN, value: "0.0.0.0:9472"}
          ports:
            - {name: http, containerPort: 9472}
            - {name: nmea, containerPort: 10110, protocol: UDP}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 5
            failureThreshold: 36
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 15
            timeoutSeconds: 10
            failureThreshold: 4
          readinessProbe: # not /readyz: while Kafka is away it must still be sent to, and buffer
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 10
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: tmp
          emptyDir: {}
---
apiVersion: v1
kind: Service
metadata:
  name: aiswake-feed
  labels: {app.kubernetes.io/name: aiswake-feed}
spec:
  selector: {app.kubernetes.io/name: aiswake-feed}
  ports:
    - {name: http, port: 9472}
    - {name: nmea, port: 10110, protocol: UDP}
