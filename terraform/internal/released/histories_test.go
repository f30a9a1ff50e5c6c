package released_test

import (
	"strconv"
	"strings"
)

// everyField is a rules file that has each field of a rule, and each is needed
// for config to plan as it does against remote.
const everyField = `[
	{"path": "/**", "loose": true},
	{"path": "/serial", "loose": false},
	{"path": "/cpus", "effect": "power_cycle"},
	{"path": "/firmware", "effect": "replace"},
	{"path": "/nics", "keyed_by": ["name"]},
	{"path": "/nics/*/mac", "fold_case": true},
	{"path": "/disks", "indexed": true},
	{"path": "/disks/*/size", "quantity": "binary", "unit": "G", "round_up": 1073741824},
	{"path": "/tags", "embedded": "list", "unordered": true},
	{"path": "/labels", "atomic": true},
	{"path": "/key", "trim_space": true},
	{"path": "/context", "fold_keys": true},
	{"path": "/machine", "aliases": {"q35": "pc-q35-8.2"}},
	{"path": "/cpu", "embedded": "properties", "default_key": "type"},
	{"path": "/policy", "embedded": "json"},
	{"path": "/model", "reset": "", "default": "qemu64"},
	{"path": "/password", "write_only": true, "sensitive": true},
	{"path": "/start", "ignore": true},
	{"path": "/cluster", "forget": true}
]`

const (
	config = `{"cpus":2,"serial":"7","firmware":"bios","nics":[{"name":"a","mac":"0A"},{"name":"b"}],"disks":[{"size":1.5}],` +
		`"tags":"web,db","labels":{"a":"1"},"key":"k\n","context":{"host":"h"},"machine":"q35","cpu":"host","policy":"{\"a\": 1}",` +
		`"model":"","password":"one","start":true,"cluster":"A","note":"café"}`
	remote = `{"uuid":"u","cpus":"2","serial":"7","firmware":"bios","nics":[{"name":"b","id":1},{"name":"a","mac":"0a","id":2}],` +
		`"disks":{"0":{"size":"2048M","id":3}},"tags":"db;web","labels":{"a":"1"},"key":"k","context":{"HOST":"h"},"machine":"pc-q35-8.2",` +
		`"cpu":"type=host,hidden=1","policy":"{\"b\":2,\"a\":1}","model":"qemu64","password":"****","cluster":"A","note":"café","by":"e\u0301"}`
)

// history is the first configuration applied, then drift. The other configurations are edits of it.
type history struct {
	style            string
	configs          []string
	created, drifted string
}

func histories() (all []history) {
	edited := func(oldNew ...string) string {
		return `{"doc":` + strconv.Quote(strings.NewReplacer(oldNew...).Replace(config)) + `}`
	}
	for _, style := range []string{"sdk attribute", "framework attribute", "sdk merged"} {
		all = append(all, history{style, []string{
			edited(),
			edited(`"cpus":2`, `"cpus":4`, `"one"`, `"two"`, `"7"`, `7`, `{"a":"1"}`, `{}`),
			edited(`,"cluster":"A","note":"café"`, ``, `,{"name":"b"}`, ``),
			edited(`bios`, `efi`),
		}, remote, strings.NewReplacer(`"cpus":"2"`, `"cpus":"8"`, `"key":"k",`, ``).Replace(remote)})
	}

	const machine = `{"arch":"x86_64","model":"Haswell","vcpus":2,"limit":0,"affinity":"0-3"}`
	for _, block := range [][3]string{{"sdk cpu", `{"cpu":[`, `]}`}, {"framework cpu", `{"cpu":`, `}`}} {
		h := history{style: block[0], created: machine, drifted: strings.Replace(machine, `"vcpus":2`, `"vcpus":8`, 1)}
		for _, fields := range []string{
			`{"model":"Haswell","vcpus":2,"limit":0,"affinity":"0,1,2,3"}`,
			`{"model":"Haswell","vcpus":4,"limit":0,"affinity":"0,1,2,3"}`,
			`{"vcpus":2}`,
		} {
			h.configs = append(h.configs, block[1]+fields+block[2])
		}
		all = append(all, h)
	}

	return append(all, history{"sdk proxmox", []string{
		`{"cpu":[{"cores":2,"type":"host","flags":["+aes"],"units":50,"affinity":"0,1"}]}`,
		`{"cpu":[{"cores":4,"type":"host","flags":["+aes"],"units":50}]}`,
	},
		`{"cores":2,"cpu":"host,flags=+aes,hidden=1","cpuunits":50,"affinity":"0-1"}`,
		`{"cores":8,"cpu":"host,flags=+aes,hidden=1","cpuunits":50,"affinity":"0-1"}`,
	})
}
