package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func domainWith(children string) string {
	return "<domain><memory>1024</memory>" + children + "</domain>"
}

const template = "MEMORY=2048\nCPU=1\n"

// cases holds, for each platform, documents and what their message has to name.
type cases map[string]map[string]string

func (c cases) run(t *testing.T, status int) {
	t.Helper()
	for platform, documents := range c {
		for document, cause := range documents {
			got := callOn(t, []byte(document), "-platform", platform)
			assert.Equal(t, status, got.status, "%s: %s", document, got.stderr)
			assert.Contains(t, got.stderr, cause, document)
		}
	}
}

func TestWhatTheServerRefusesIsAnError(t *testing.T) {
	cases{
		"proxmox": {
			`{"cpu":"host,hidden=2"}`:                   "hidden must be a boolean",
			`{"cpu":"host,phys-bits=7"}`:                "8 to 64",
			`{"cpu":"host,phys-bits=65"}`:               "8 to 64",
			`{"cpu":"host,guest-phys-bits=31"}`:         "32 to 64",
			`{"cpu":"host,hv-vendor-id=abcdefghijklm"}`: "1 to 12",
			`{"cpu":"host,level=4294967296"}`:           "0 to 4294967295",
			`{"cpu":"host,flags=+md_clear"}`:            `as "md-clear"`,
			`{"cpu":"host,flags=+AES"}`:                 `as "aes"`,
			`{"arch":"amd64"}`:                          "x86_64 or aarch64",
			`{"numa0":"cpus=0,1,memory=512"}`:           "semicolon",
			`{"numa7":"cpus=0,policy=strict"}`:          "/numa7: policy",
		},
		"libvirt": {
			domainWith(`<vcpu placement="Auto">2</vcpu>`):                                       "placement",
			domainWith(`<cpu mode=""/>`):                                                        "<cpu mode>",
			domainWith(`<cpu mode="maximum" migratable="yes"/>`):                                "on, off",
			domainWith(`<cpu mode="host-model" check="x"/>`):                                    "<cpu check>",
			domainWith(`<cpu match="loose"><model>Haswell</model></cpu>`):                       "<cpu match>",
			domainWith(`<cpu><model fallback="no">Haswell</model></cpu>`):                       "allow, forbid",
			domainWith(`<cpu><model vendor_id="short">Haswell</model></cpu>`):                   "12 characters",
			domainWith(`<cpu><model vendor_id="Genuine,ntel">Haswell</model></cpu>`):            "no comma",
			domainWith(`<cpu><vendor>Intel</vendor></cpu>`):                                     "needs a <model>",
			domainWith(`<cputune><emulator_period>5</emulator_period></cputune>`):               "<emulator_period>",
			domainWith(`<cputune><iothread_quota>5</iothread_quota></cputune>`):                 "<iothread_quota>",
			domainWith(`<cputune><emulatorpin cpuset="5-2"/></cputune>`):                        "<emulatorpin",
			domainWith(`<cputune><vcpupin cpuset="1"/></cputune>`):                              "<vcpupin vcpu> needs a value",
			domainWith(`<vcpus><vcpu id="0" enabled="yes" hotpluggable="yes"/></vcpus>`):        "vCPU 0 must",
			domainWith(`<vcpus><vcpu id="1" enabled="yes"/></vcpus>`):                           "no vCPU 1",
			domainWith(`<vcpus><vcpu enabled="yes"/></vcpus>`):                                  "<vcpu id> needs a value",
			domainWith(`<vcpu current="2">1</vcpu><vcpus><vcpu id="0" enabled="yes"/></vcpus>`): "exceeds the maximum",
			domainWith(`<currentMemory unit="Gi">1</currentMemory>`):                            "<currentMemory",
			domainWith(`<maxMemory unit="Gi">1</maxMemory>`):                                    "<maxMemory",
		},
		"kubevirt": {
			`{"domain":{"memory":{"guest":"4Gi","maxGuest":"2Gi"}}}`:  "exceeds maxGuest",
			`{"domain":{"memory":{"guest":"4Gi","maxGuest":"8GiB"}}}`: "maxGuest: not a",
		},
		"harvester": {`{"domain":{"resources":{"limits":{"memory":"8Mi"}}}}`: "10Mi"},
		"foreman-libvirt": {
			`{"memory":500}`: "0 KiB",
			`{"cpu":{"model":{"name":"Haswell","fallback":"no"}}}`: "allow or forbid",
		},
	}.run(t, 1)
}

func TestALikelyMistakeIsAWarning(t *testing.T) {
	cases{
		"proxmox": {
			`{"cpu":"host,foo=1"}`:                 `/cpu: "foo" is none of`,
			`{"data":{"cpu":"host,foo=1"}}`:        `/cpu: "foo" is none of`,
			`{"cpu":"custom-"}`:                    "no known Proxmox model",
			`{"arch":"aarch64","cpu":"kvm64"}`:     "no model for aarch64",
			`{"arch":"x86_64","cpu":"cortex-a72"}`: "no model for x86_64",
			`{"hotplug":"disk,cpus"}`:              `/hotplug: "cpus" is none of`,
			`{"cores":2,"threads":2}`:              "/threads: proxmox has no such setting",
			`{"cpus":2}`:                           "another platform's",
		},
		"libvirt": {
			"<domain/>": "<memory> is missing",
			domainWith(`<cpu mode="host-model"><feature name="sse4_1"/></cpu>`): `as "sse4.1"`,
		},
		"opennebula": {
			"CPU=1":                                  "MEMORY is missing",
			"MEMORY=1":                               "CPU is missing",
			template + "CPUMODEL=[MODEL=EPYC]":       "the name is CPU_MODEL",
			template + "OS=[ARCH=amd64]":             `as "x86_64"`,
			template + "CPU_MODEL=[MODEL=x86-64-v3]": "not an x86 model",
			template + "CPU_MODEL=[MODEL=EPYC,FEATURES=sse3]":        `as "pni"`,
			template + "CPU_MODEL=[MODEL=EPYC,FEATURES=nested-virt]": "no CPU flag",
			template + "MEMORY_MAX=4G":                               "no suffix",
			template + "MEMORY_RESIZE_MODE=X":                        "BALLOONING",
			template + "TOPOLOGY=[MEMORY_ACCESS=x]":                  "shared private",
		},
		"kubevirt": {
			`{"cores":2}`:                                           "another platform's",
			`{"name":"web"}`:                                        "no key for CPU or memory",
			`{"domain":{"cpu":{"dies":2}}}`:                         `"dies"`,
			`{"domain":{"cpu":{"model":"x86-64-v2-AES"}}}`:          "not an x86 model",
			`{"domain":{"cpu":{"features":[{"name":"sse4_1"}]}}}`:   `as "sse4.1"`,
			`{"domain":{"cpu":{"features":[{"name":"hv-evmcs"}]}}}`: "no CPU flag",
		},
		"foreman-vsphere": {
			`{"corespersocket":2}`:            "/cpus is missing",
			`{"memory_mb":1025}`:              "multiple of 4",
			`{"cpus":4,"cores_per_socket":2}`: "/cores_per_socket",
		},
		"foreman-libvirt": {`{"cpu":{"model":{"name":"Hasswell"}}}`: "not an x86 model"},
		"foreman-proxmox": {
			`{"cores":2}`: "another platform's",
			`{"config_attributes":{"cpu":"host,foo=1"}}`: `/config_attributes/cpu: "foo" is none of`,
		},
	}.run(t, 0)
}

func TestASoundDocumentGetsNoWarning(t *testing.T) {
	for _, c := range [][2]string{
		{"proxmox", `{"cpu":"max,hidden=ON,phys-bits=8,guest-phys-bits=64,level=0,hv-vendor-id=abcdefghijkl","arch":"aarch64",
			"numa0":"cpus=0-1;4,memory=512,hostnodes=0,policy=bind","hotplug":"network,disk,usb"}`},
		{"libvirt", domainWith(`<vcpu placement="auto">1</vcpu><cpu match="strict" check="full"><vendor>Intel</vendor>
			<model fallback="forbid" vendor_id="GenuineIntel">Haswell</model></cpu><cputune><emulatorpin cpuset="0"/></cputune>`)},
		{"kubevirt", `{"domain":{"memory":{"guest":"2Gi","maxGuest":"2048Mi"}}}`},
		{"foreman-vsphere", string(testdata(t, "samples/foreman-vsphere-vm.json"))},
		{"foreman-libvirt", string(testdata(t, "samples/foreman-libvirt-vm.json"))},
	} {
		assert.Empty(t, callOn(t, []byte(c[1]), "-platform", c[0]).stderr, c[1])
	}
}

func TestWhatTheServerRewrites(t *testing.T) {
	shared := callOn(t, []byte(template+"VCPU=4 TOPOLOGY=[PIN_POLICY=SHARED]"), "-platform", "opennebula").guest(t)
	assert.Equal(t, new(4.0), shared.Effective.Request)
	rounded := callOn(t, []byte(`{"memory":1073742000}`), "-platform", "foreman-libvirt").guest(t)
	assert.Equal(t, int64(1<<30), rounded.MemoryBytes)
}

func TestAWrongDocumentIsNoGuest(t *testing.T) {
	for _, c := range [][3]string{
		{"proxmox", `{"data":null}`, "holds no config"},
		{"opennebula", `{"error":{"message":"x"}}`, "error"},
		{"opennebula", `{"VM":{"TEMPLATE":{"CPU":"1"}}}`, "/VM"},
		{"harvester", `{"apiVersion":"v1","kind":"Status","code":404}`, "error"},
		{"foreman-vsphere", `{"error":{"message":"x"}}`, "/error"},
		{"foreman-libvirt", `{"compute_attributes":{"cpus":2}}`, "/compute_attributes"},
		{"libvirt", `null`, "not XML"},
	} {
		got := callOn(t, []byte(c[1]), "-platform", c[0])
		assert.Equal(t, 1, got.status, c[1])
		assert.Contains(t, got.stderr, c[2], c[1])
	}
}
