package main

import (
	"encoding/json"
	"os"
	"slices"
	"strconv"
	"strings"
)

// storage stands in for an API, with the habits of real ones. It holds one VM.
const storage = "vm.read.json"

func putVM(settings string) error {
	vm := map[string]any{"firmware": "bios", "uuid": "4213c5e1"}
	if err := json.Unmarshal([]byte(settings), &vm); err != nil {
		return err
	}
	if cpus, ok := vm["cpus"].(float64); ok {
		vm["cpus"] = strconv.Itoa(int(cpus))
	}
	if memory, ok := vm["memory"].(string); ok {
		if gibibytes, err := strconv.Atoi(strings.TrimSuffix(memory, "Gi")); err == nil {
			vm["memory"] = strconv.Itoa(gibibytes*1024) + "Mi"
		}
	}
	if tags, ok := vm["tags"].(string); ok {
		vm["tags"] = strings.Join(slices.Sorted(strings.SplitSeq(tags, ",")), ",")
	}
	data, err := json.Marshal(vm)
	if err != nil {
		return err
	}
	return os.WriteFile(storage, data, 0o600)
}

func getVM() (string, error) {
	data, err := os.ReadFile(storage)
	return string(data), err
}

func deleteVM() error { return os.Remove(storage) }
