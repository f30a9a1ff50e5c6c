package opennebulaattr_test

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"testing"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/internal/platformtest"
	"github.com/computekit/computekit/platform/opennebulaattr"
)

var ownCall = regexp.MustCompile(`^/(DISK|NIC|LABELS)\b`)

// withOwnCalls is a provider that makes the calls for disks, NICs and user attributes.
func withOwnCalls(plan computeattr.Plan) (any, error) {
	request, err := opennebulaattr.UpdateRequest(plan)
	unsent, ok := errors.AsType[*opennebulaattr.UnsentError](err)
	if !ok || slices.ContainsFunc(unsent.Changes, func(c computeattr.Change) bool { return !ownCall.MatchString(c.Path) }) {
		return request, err
	}
	return fmt.Sprint(request, unsent.Changes), plan.Refusal()
}

func FuzzLaws(f *testing.F) {
	type value = platformtest.Value
	type setting = platformtest.Setting
	plain := platformtest.Plain
	read := func(read string, wrote ...string) value { return value{Wrote: wrote, Read: read} }
	onOff := []value{{Wrote: []string{`"YES"`, `true`, `"true"`, `1`}, Sent: `="YES"`}, {Wrote: []string{`"NO"`, `false`, `"false"`}, Sent: `="NO"`}}
	platformtest.Laws{
		Rules: opennebulaattr.Rules(), Request: withOwnCalls,
		Samples: []platformtest.Sample{{
			Config: `{"DISK":[{"IMAGE_ID":14}],"NIC":[{"NETWORK_ID":3}],"CONTEXT":{"ROLE":"db"},"GRAPHICS":{"TYPE":"vnc"},"OS":{"ARCH":"x86_64"}}`,
			Remote: `{"DISK":[{"DISK_ID":"0","IMAGE_ID":"14"}],"NIC":[{"NIC_ID":"0","NETWORK_ID":"3"}],"CONTEXT":{"ROLE":"db","TARGET":"hda"},
				"GRAPHICS":{"TYPE":"vnc"},"OS":{"ARCH":"x86_64","UUID":"c0ffee"}}`,
			Settings: []setting{
				{Path: "/CPU", Values: []value{read(`"0.5"`, `0.5`, `"0.50"`), read(`"0.333333"`, `0.33333333`), read(`"2"`, `2`)}, Open: []string{`null`}},
				{Path: "/VCPU", Values: []value{read(`"2"`, `2`, `"2"`), read(`"4"`, `4`)}, Open: []string{`null`}},
				plain("/VCPU_MAX", `"8"`, `"16"`), plain("/MEMORY", `"512"`, `"1024"`), plain("/MEMORY_RESIZE_MODE", `"HOTPLUG"`, `"BALLOONING"`),
				{Path: "/FEATURES/ACPI", Values: onOff}, {Path: "/CONTEXT/NETWORK", Values: onOff},
				{Path: "/CONTEXT/SET_HOSTNAME", Values: []value{read(`"web1"`, `"$NAME"`), read(`"web1.lan"`, `"$NAME.lan"`), read(`"db"`, `"db"`)}},
				{Path: "/CONTEXT/PASSWORD", Values: []value{read(`"ENC"`, `"one"`), read(`"ENC"`, `"two"`)}},
				{Path: "/GRAPHICS/PASSWD", Values: []value{read(`"12345678"`, `"1234567890"`), read(`"short"`, `"short"`)}},
				{Path: "/CPU_MODEL/FEATURES", Values: []value{read(``, `"aes,pcid"`, `"pcid, aes"`), read(``, `"aes"`)}},
				{Path: "/NIC/0/SECURITY_GROUPS", Values: []value{read(`"0,101"`, `"0"`), read(`"7,101"`, `"7"`)}},
				{Path: "/NIC/0/IP", Values: []value{read(``, `"192.0.2.1"`), read(``, `"192.0.2.2"`)}, Open: []string{`""`}},
				{Path: "/OS/BOOT", Values: []value{read(``, `"nic0"`), read(``, `"disk0"`), read(`null`, `""`)}},
				plain("/GRAPHICS/PORT", `"5901"`, `"5902"`), plain("/CONTEXT/ETH0_DNS", `"192.0.2.1"`, `"192.0.2.2"`),
				plain("/DISK/0/SIZE", `"1024"`, `"2048"`), plain("/LABELS", `"a"`, `"b"`), plain("/TPM/MODEL", `"tpm-crb"`, `"tpm-tis"`),
				plain("/BACKUP_CONFIG/KEEP_LAST", `"1"`, `"2"`),
			},
		}, {
			Config: `{"CPU":0.5,"VCPU":4,"MEMORY":2048,"TOPOLOGY":{"SOCKETS":2}}`,
			Remote: `{"CPU":"4","VCPU":"4","MEMORY":"2048","TOPOLOGY":{"SOCKETS":"2"}}`,
			Settings: []setting{
				{Path: "/TOPOLOGY/PIN_POLICY", Values: []value{read(``, `"CORE"`, `"core"`), read(``, `"THREAD"`)}},
				{Path: "/NUMA_NODE", Values: []value{
					read(`[{"TOTAL_CPUS":"2","MEMORY":"1048576"},{"TOTAL_CPUS":"2","MEMORY":"1048576"}]`, `[{"TOTAL_CPUS":2,"MEMORY":1024},{"TOTAL_CPUS":2,"MEMORY":1024}]`),
					read(`[{"TOTAL_CPUS":"1","MEMORY":"524288"},{"TOTAL_CPUS":"3","MEMORY":"1572864"}]`, `[{"TOTAL_CPUS":1,"MEMORY":512},{"TOTAL_CPUS":3,"MEMORY":1536}]`),
				}},
				plain("/TOPOLOGY/HUGEPAGE_SIZE", `"2"`, `"1024"`), plain("/CPU_MODEL/MODEL", `"EPYC"`, `"Haswell"`),
			},
		}},
		Secrets: []string{
			`{"CONTEXT":{"PASSWORD":"SECRET","A":"1"}}`, `{"context":{"crypted_password_base64":"SECRET","userdata":"SECRET","USER_DATA":"SECRET"}}`,
			`{"GRAPHICS":{"TYPE":"VNC","PASSWD":"SECRET"}}`, `{"DISK":[{"SIZE":"1"},{"CEPH_KEY":"SECRET","LUKS_SECRET":"SECRET"}]}`,
			`{"ONE_PASSWORD":"SECRET","USERDATA":"SECRET","VROUTER_KEEPALIVED_PASSWORD":"SECRET"}`,
		},
		Wrappers: []string{"/VM/TEMPLATE", "/VM/USER_TEMPLATE", "/VMTEMPLATE/TEMPLATE", "/TEMPLATE"},
	}.Fuzz(f)
}
