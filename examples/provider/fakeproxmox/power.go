package fakeproxmox

import (
	"cmp"
	"errors"
	"maps"
	"net/url"
	"strconv"
	"strings"
)

func (g *guest) status(url.Values) (any, error) {
	if g.running {
		return map[string]string{"status": "running"}, nil
	}
	return map[string]string{"status": "stopped"}, nil
}

func (g *guest) start() error {
	if g.running {
		return errors.New("the VM is already running")
	}
	g.applyPending()
	err := g.checkStart()
	g.running = err == nil
	return err
}

// checkStart finds what an update stores without a word, and a start then fails on.
func (g *guest) checkStart() error {
	vcpus, nodeMemory := g.count("sockets")*g.count("cores"), 0
	hasNUMA := g.conf["numa"] == "1"
	for key, text := range g.conf {
		if !hasNUMA || key == "numa" || family(key) != "numa" {
			continue
		}
		node := stored(key, text)
		nodeMemory += number(node["memory"])
		for _, id := range list(strings.ReplaceAll(node["cpus"], "-", ";")) {
			if number(id) >= vcpus {
				return errors.New("CPU index should be smaller than maxcpus")
			}
		}
	}
	switch {
	case g.count("vcpus") > vcpus:
		return errors.New("maxcpus must be equal to or greater than smp")
	case !hasNUMA && (g.conf["hugepages"] != "" || g.hotplugs("memory")):
		return errors.New("numa needs to be enabled")
	case nodeMemory != 0 && nodeMemory != number(cmp.Or(g.conf["memory"], defaultMemory)):
		return errors.New("total memory for NUMA nodes must be equal to vm static memory")
	}
	return nil
}

func (g *guest) stop() {
	g.running = false
	g.applyPending()
}

func (g *guest) destroy(form url.Values) error {
	switch {
	case g.conf["protection"] == "1":
		return errors.New("can't remove VM - protection mode enabled")
	case g.isHA && form.Get("purge") != "1":
		return errors.New("used in HA resources and purge parameter not set")
	case g.running:
		return errors.New("VM is running - destroy failed")
	}
	g.erase()
	return nil
}

func (g *guest) erase() {
	maps.DeleteFunc(g.volumes, func(name string, _ *Volume) bool { return strings.Contains(name, "vm-"+g.id+"-") })
	delete(g.guests, g.id)
}

func (g *guest) count(key string) int { return max(number(g.conf[key]), 1) }

// number is 0 for a text that is none.
func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}
