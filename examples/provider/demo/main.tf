terraform {
  required_providers {
    example = { source = "example.com/computekit/example" }
  }
}

variable "foreman_url" {
  type = string
}

variable "cpus" {
  type    = number
  default = 2
}

provider "example" {
  foreman_url = var.foreman_url
}

resource "example_vm_sdk" "web" {
  name = "web"

  compute_attributes = jsonencode({
    cpus               = var.cpus
    memory_mb          = 4096
    volumes_attributes = [{ size_gb = 20 }]
    interfaces = [
      { name = "eth0", network = "lan" },
      { name = "eth1", network = "storage" },
    ]
  })
}
