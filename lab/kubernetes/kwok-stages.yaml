# How KWOK plays a kubelet. Nodes turn Ready, pods run at once unless their node is a virtual one or they are
# labelled lab/loading, a Job's pods succeed unless they run `sleep` or are labelled lab/endless, and deleted pods go.
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata: { name: node-ready }
spec:
  resourceRef: { apiGroup: v1, kind: Node }
  selector:
    matchExpressions:
      - { key: '.status.conditions.[] | select(.type == "Ready") | .status', operator: NotIn, values: ["True"] }
  next:
    statusTemplate: |
      conditions:
        - { type: Ready, status: "True", reason: Simulated, lastHeartbeatTime: "{{ Now }}", lastTransitionTime: "{{ Now }}" }
---
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata: { name: pod-run }
spec:
  resourceRef: { apiGroup: v1, kind: Pod }
  selector:
    matchExpressions:
      - { key: .metadata.deletionTimestamp, operator: DoesNotExist }
      - { key: .status.phase, operator: In, values: [Pending] }
      - { key: '.spec.nodeName | select(startswith("admiralty-"))', operator: DoesNotExist }
      - { key: '.metadata.labels["lab/loading"]', operator: DoesNotExist }
  next:
    statusTemplate: |
      phase: Running
      podIP: "{{ PodIPWith .spec.nodeName (or .spec.hostNetwork false) .metadata.uid .metadata.name .metadata.namespace }}"
      startTime: "{{ Now }}"
      conditions:
        - { type: Ready, status: "True", lastTransitionTime: "{{ Now }}" }
      containerStatuses:
      {{- range .spec.containers }}
        - { name: "{{ .name }}", image: "{{ .image }}", ready: true, restartCount: 0, state: { running: {} } }
      {{- end }}
---
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata: { name: pod-succeed }
spec:
  resourceRef: { apiGroup: v1, kind: Pod }
  selector:
    matchExpressions:
      - { key: .metadata.deletionTimestamp, operator: DoesNotExist }
      - { key: .status.phase, operator: In, values: [Running] }
      - { key: ".metadata.ownerReferences.[].kind", operator: In, values: [Job] }
      - { key: '.metadata.labels["lab/endless"]', operator: DoesNotExist }
      - { key: '.spec.containers[0].command[0] | select(. == "sleep")', operator: DoesNotExist }
  next:
    statusTemplate: "phase: Succeeded"
---
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata: { name: pod-end }
spec:
  resourceRef: { apiGroup: v1, kind: Pod }
  selector:
    matchExpressions:
      - { key: .metadata.deletionTimestamp, operator: Exists }
  next: { delete: true }
