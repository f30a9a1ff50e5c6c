package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/computekit/computekit/whydiff"
)

// What whydiff says of a report, from the best.
const (
	byRule = iota
	byEcho
	warned // The echo stops the plan or the error, and warns.
	notExplained
	realChange
)

func outcomeOf(r resource) (worst int) {
	for _, d := range r.Differences {
		switch {
		case d.Cured, d.Cause == copied:
		case d.EchoCures:
			worst = max(worst, byEcho)
		case d.EchoWarns:
			worst = max(worst, warned)
		case d.Cause == notGiven, d.Cause == whydiff.SensitiveDocument:
			worst = max(worst, notExplained)
		default:
			return realChange
		}
	}
	return worst
}

func updateOf(state, planned string) string {
	return planOf(`"before":` + state + `,"after":` + planned)
}

// Each input was written for this test, after a kind of false diff that users of
// the five platforms' providers have reported. The outcomes are model-labelled.
func TestKindsOfPublicReports(t *testing.T) {
	var counts [realChange + 1]int
	for name, c := range map[string]struct {
		input string
		want  int
	}{
		"libvirt: the CPU mode of the running guest": {inconsistent(`.cpu.mode: was cty.StringVal("host-model"), but now cty.StringVal("custom")`), warned},
		"libvirt: another tap device":                {inconsistent(`.nics[1].target.dev: was cty.StringVal("vnet2"), but now cty.StringVal("vnet9")`), warned},
		"libvirt: another firmware file":             {inconsistent(`.os.vars: was cty.StringVal("/fw/vars.fd"), but now cty.StringVal("/fw/x64/vars.ms.fd")`), warned},
		"libvirt: firmware is not read":              {inconsistent(`.os.firmware: was cty.StringVal("efi"), but now null`), warned},
		"libvirt: a socket of its own choice":        {inconsistent(`.channels[0].path: was cty.StringVal("/srv/agent"), but now cty.StringVal("/run/q/7-vm/agent.0")`), warned},
		"libvirt: a new id after a restart":          {inconsistent(`.id: was cty.NumberIntVal(12), but now cty.NumberIntVal(13)`), warned},
		"libvirt: a default model":                   {inconsistent(`.tpms[0].model: was null, but now cty.StringVal("tpm-crb")`), byEcho},
		"libvirt: a leading zero":                    {inconsistent(`.permissions.mode: was cty.StringVal("640"), but now cty.StringVal("0640")`), byEcho},
		"libvirt: zero values in the state":          {updateOf(`{"autostart":false,"cmdline":[]}`, `{"autostart":null,"cmdline":null}`), byEcho},
		"libvirt: a NIC that is not read":            {updateOf(`{"nic":[]}`, `{"nic":[{"network":"lan"}]}`), realChange},

		"Proxmox: an empty comment":       {inconsistent(`.comment: was cty.StringVal(""), but now null`), byEcho},
		"Proxmox: a default block":        {inconsistent(`.retention: was absent, but now present`), byEcho},
		"Proxmox: a token is not read":    {inconsistent(`.token: inconsistent values for sensitive attribute`), notExplained},
		"Proxmox: null and an empty list": {updateOf(`{"cpu":[{"flags":[]}]}`, `{"cpu":[{"flags":null}]}`), byEcho},
		"Proxmox: swapped disks": {updateOf(`{"disk":[{"interface":"sata1","size":90,"file":"d1"},{"interface":"sata0","size":30,"file":"d0"}]}`,
			`{"disk":[{"interface":"sata0","size":30,"file":"d1"},{"interface":"sata1","size":90,"file":"d0"}]}`), byRule},
		"Proxmox: the template's description": {updateOf(`{"desc":"base image"}`, `{"desc":null}`), byEcho},
		"Proxmox: a blank for no tags":        {updateOf(`{"tags":" "}`, `{"tags":null}`), byEcho},
		"Proxmox: a power state never set":    {updateOf(`{"state":"running"}`, `{"state":null}`), byEcho},
		"Proxmox: the case of a MAC":          {updateOf(`{"net":[{"mac":"02:0A:00:00:00:0B"}]}`, `{"net":[{"mac":"02:0a:00:00:00:0b"}]}`), byRule},
		"Proxmox: the pool is not read":       {updateOf(`{"pool":""}`, `{"pool":"lab"}`), warned},
		"Proxmox: switches are not read":      {updateOf(`{"disk":[{"discard":false}]}`, `{"disk":[{"discard":true}]}`), realChange},

		"OpenNebula: an empty block":             {updateOf(`{"graphics":[{}]}`, `{"graphics":[]}`), byEcho},
		"OpenNebula: the template's disk":        {updateOf(`{"disk":[{"image_id":5,"disk_id":0}]}`, `{"disk":[]}`), byEcho},
		"OpenNebula: the default security group": {updateOf(`{"nic":[{"groups":[0,104]}]}`, `{"nic":[{"groups":[104]}]}`), byEcho},

		"Harvester: the cloud-init disk":    {updateOf(`{"disk":[{"name":"os"},{"name":"seed"}]}`, `{"disk":[{"name":"os"}]}`), byEcho},
		"Harvester: a request as the limit": {updateOf(`{"memory":"5461Mi"}`, `{"memory":"8Gi"}`), realChange},
		"Harvester: YAML written anew":      {updateOf(`{"user_data":"packages:\n- git\n"}`, `{"user_data":"packages:\n  - git\n"}`), byEcho},

		"Foreman: the name gains its domain": {updateOf(`{"name":"db1.lab.test"}`, `{"name":"db1"}`), byEcho},
		"Foreman: all of the VM in a string": {updateOf(`{"vm":"{\"cpus\":\"4\",\"guest\":\"x\"}"}`, `{"vm":"{\"cpus\":4}"}`), byEcho},
		"Foreman: a NIC's settings not read": {updateOf(`{"nic":[{"primary":true,"compute":{}}]}`, `{"nic":[{"primary":true,"compute":{"network":"lan"}}]}`), warned},
	} {
		r := reports(t, c.input, "-")["x.y"]
		assert.NotEmpty(t, r.Differences, name)
		assert.Equal(t, c.want, outcomeOf(r), "%s\n%v", name, r.Report)
		counts[outcomeOf(r)]++
	}
	t.Logf("by a rule %d, by the echo %d, warned of %d, not explained %d, taken for a real change %d", counts[0], counts[1], counts[2], counts[3], counts[4])
}
