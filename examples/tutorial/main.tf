terraform {
  required_providers {
    tutorial = { source = "example.com/computekit/tutorial" }
  }
}

resource "tutorial_vm" "web" {
  settings = file("vm.sent.json")
}
