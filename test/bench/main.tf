# The objects of the benchmark's projects, for OpenTofu.
variable "kubeconfig" {}

# The quota of the one project that the benchmark changes.
variable "cpu" { default = "32" }

terraform {
  required_providers {
    kubernetes = { source = "registry.terraform.io/hashicorp/kubernetes" }
  }
}

provider "kubernetes" {
  config_path    = var.kubeconfig
  config_context = "alpha"
}

locals {
  projects = toset([for index in range(200) : "tofu${index}"])
  roles    = { admin = ["admin", "-leads"], editor = ["edit", ""] }
}

resource "kubernetes_namespace_v1" "project" {
  for_each = local.projects
  metadata {
    name = each.key
    labels = {
      "gpu-platform/project"               = each.key
      "pod-security.kubernetes.io/enforce" = "baseline"
      "pod-security.kubernetes.io/warn"    = "baseline"
    }
  }
}

resource "kubernetes_resource_quota_v1" "project" {
  for_each = kubernetes_namespace_v1.project
  metadata {
    name      = "gpu-platform"
    namespace = each.key
  }
  spec {
    hard = {
      "requests.cpu"                   = each.key == "tofu0" ? var.cpu : "32"
      "requests.nvidia.com/gpu"        = "1"
      "requests.nvidia.com/gpu.shared" = "0"
      "requests.amd.com/gpu"           = "0"
    }
  }
}

resource "kubernetes_limit_range_v1" "project" {
  for_each = kubernetes_namespace_v1.project
  metadata {
    name      = "gpu-platform"
    namespace = each.key
  }
  spec {
    limit {
      type            = "Container"
      default_request = { cpu = "100m", memory = "128Mi" }
    }
  }
}

resource "kubernetes_network_policy_v1" "project" {
  for_each = kubernetes_namespace_v1.project
  metadata {
    name      = "gpu-platform"
    namespace = each.key
  }
  spec {
    pod_selector {}
    policy_types = ["Ingress"]
    ingress {
      from {
        pod_selector {}
      }
    }
  }
}

resource "kubernetes_role_binding_v1" "project" {
  for_each   = { for pair in setproduct(local.projects, keys(local.roles)) : join("/", pair) => pair }
  depends_on = [kubernetes_namespace_v1.project]
  metadata {
    name      = "gpu-platform-${each.value[1]}"
    namespace = each.value[0]
  }
  role_ref {
    api_group = "rbac.authorization.k8s.io"
    kind      = "ClusterRole"
    name      = local.roles[each.value[1]][0]
  }
  subject {
    api_group = "rbac.authorization.k8s.io"
    kind      = "Group"
    name      = "${each.value[0]}${local.roles[each.value[1]][1]}"
  }
}
