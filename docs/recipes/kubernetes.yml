# Audits a workspace in four pods. NOT RUN: no cluster has tried this file.
#
# It needs an image with Rust, cargo-mantic, and the project at /project, and a ReadWriteMany
# claim called mantic-results that is empty at the start. The shards go first:
#
#   kubectl apply -f kubernetes.yml -l stage=shards
#   kubectl wait --for=condition=complete --timeout=2h job/mantic-shards
#   kubectl apply -f kubernetes.yml -l stage=merge
apiVersion: batch/v1
kind: Job
metadata:
  name: mantic-shards
  labels:
    stage: shards
spec:
  completionMode: Indexed
  completions: 4 # also after --shard, below
  parallelism: 4
  backoffLimit: 2
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: shard
          image: registry.example.com/project-with-mantic:COMMIT
          workingDir: /project
          command: [sh, -c]
          args:
            - |
              cargo mantic --workspace --jobs 4 --shard "$JOB_COMPLETION_INDEX/4" \
                -o "/results/shards/$JOB_COMPLETION_INDEX"
              status=$?
              # Survivors and timeouts are for the merge to judge.
              case $status in 2 | 3 | 7) ;; *) exit "$status" ;; esac
          resources:
            requests:
              cpu: "4"
              memory: 8Gi
          volumeMounts:
            - name: results
              mountPath: /results
      volumes:
        - name: results
          persistentVolumeClaim:
            claimName: mantic-results
---
apiVersion: batch/v1
kind: Job
metadata:
  name: mantic-merge
  labels:
    stage: merge
spec:
  backoffLimit: 0 # a low score fails the job, and a retry would not raise it
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: merge
          image: registry.example.com/project-with-mantic:COMMIT
          command: [sh, -c]
          args:
            - cargo mantic merge /results/shards/* --min-score 80 -o /results/report
          volumeMounts:
            - name: results
              mountPath: /results
      volumes:
        - name: results
          persistentVolumeClaim:
            claimName: mantic-results
