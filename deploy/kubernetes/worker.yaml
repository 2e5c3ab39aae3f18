# Up to one replica for each partition. For a GPU, see docs/deployment.md.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: aiswake-worker
spec:
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: aiswake-worker}
  template:
    metadata:
      labels: {app.kubernetes.io/name: aiswake-worker}
    spec:
      terminationGracePeriodSeconds: 180 # to store every open window
      automountServiceAccountToken: false
      enableServiceLinks: false # their variables would begin with AISWAKE_
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: worker
          image: aiswake:cpu
          args: [run]
          envFrom:
            - configMapRef: {name: aiswake}
          env:
            - {name: AISWAKE_LISTEN, value: "0.0.0.0:9470"}
            - {name: AISWAKE_MONGO_FILE, value: "/etc/aiswake/mongo"}
            - {name: AISWAKE_MAX_MEMORY, value: "1.2GB"}
          ports:
            - {name: http, containerPort: 9470}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 5
            failureThreshold: 36
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 15
            timeoutSeconds: 10
            failureThreshold: 4
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 10
          resources:
            requests: {cpu: 500m, memory: 1Gi}
            limits: {memory: 2560Mi} # --max-memory, and what it takes at its start
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: mongo, mountPath: /etc/aiswake, readOnly: true}
      volumes:
        - name: tmp
          emptyDir: {}
        - name: mongo
          secret:
            secretName: aiswake-mongo
            defaultMode: 0440
            items: [{key: worker, path: mongo}]
---
apiVersion: v1
kind: Service
metadata:
  name: aiswake-worker
  labels: {app.kubernetes.io/name: aiswake-worker}
spec:
  selector: {app.kubernetes.io/name: aiswake-worker}
  clusterIP: None # its name gives Prometheus every worker
  publishNotReadyAddresses: true
  ports:
    - {name: http, port: 9470}
