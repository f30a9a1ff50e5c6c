package fakeforeman

import (
	"encoding/base64"
	"errors"
	"strconv"
)

func createOpenStack(vm *VM, attrs Document, _ []Document) error {
	if toS(attrs["flavor_ref"]) == "" || toS(attrs["image_ref"]) == "" {
		return errors.New("flavor_ref and image_ref are required for this operation")
	}
	vm.Settings = Fields{
		"name": toS(attrs["name"]), "flavor": toS(attrs["flavor_ref"]), "image": toS(attrs["image_ref"]),
		"availability_zone": or(attrs["availability_zone"], "nova"), "key_name": or(attrs["key_name"], "foreman"),
		"user_data": base64.StdEncoding.EncodeToString([]byte(toS(attrs["user_data"]))), "status": "ACTIVE",
	}
	if toBool(attrs["config_drive"]) {
		vm.Settings["config_drive"] = "True"
	}
	return nil
}

// readOpenStack has neither flavor_ref nor image_ref, which fog only writes.
func readOpenStack(vm *VM) Document {
	s := vm.Settings
	return Document{
		"name": s["name"], "flavor": Document{"id": s["flavor"]}, "image": Document{"id": s["image"]}, "state": s["status"],
		"availability_zone": s["availability_zone"], "key_name": s["key_name"], "config_drive": s["config_drive"],
		"instance_name": "instance-" + strconv.Itoa(vm.ID), "addresses": Document{}, "progress": 0, "volumes_attributes": Document{},
	}
}
