package opennebulaattr_test

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// readKeys are the keys that the imitation's updateconf reads.
var readKeys = map[string]string{
	"OS":       "ARCH MACHINE KERNEL INITRD BOOTLOADER BOOT KERNEL_CMD ROOT SD_DISK_BUS UUID FIRMWARE FIRMWARE_FORMAT",
	"FEATURES": "PAE ACPI APIC LOCALTIME HYPERV GUEST_AGENT VIRTIO_SCSI_QUEUES VIRTIO_BLK_QUEUES IOTHREADS GIC MIGRATE_AUTO_CONVERGE",
	"INPUT":    "TYPE BUS", "GRAPHICS": "TYPE LISTEN PASSWD KEYMAP COMMAND", "VIDEO": "TYPE IOMMU ATS VRAM RESOLUTION",
	"RAW": "TYPE DATA DATA_VMX VALIDATE", "CPU_MODEL": "MODEL FEATURES",
}

func (o *oned) updateConf(sent attributes, appends bool) error {
	if raw := sent.first("RAW"); raw != nil && raw["TYPE"] == "" {
		return errors.New("Invalid RAW section: unsupported TYPE")
	}
	normalizeFeatures(sent.first("FEATURES"))
	for name, keys := range readKeys {
		o.updateSection(name, strings.Fields(keys), sent.first(name), appends)
	}
	if config := sent.first("BACKUP_CONFIG"); config != nil {
		o.updateBackup(config)
	}
	o.completeGraphics()
	return cmp.Or(o.setBootOrder(), o.updateContext(sent.first("CONTEXT"), appends), o.checkVideo())
}

func (o *oned) updateSection(name string, keys []string, sent section, appends bool) {
	maps.DeleteFunc(sent, func(key, value string) bool { return value == "" || !slices.Contains(keys, key) })
	switch old := o.template.first(name); {
	case len(sent) == 0 && appends:
	case len(sent) == 0:
		delete(o.template, name)
	case old == nil:
		o.template[name] = []section{sent}
	default:
		maps.DeleteFunc(old, func(key, _ string) bool { return !appends && slices.Contains(keys, key) })
		maps.Copy(old, sent)
	}
}

func normalizeFeatures(features section) {
	for key, value := range features {
		switch key {
		case "PAE", "ACPI", "APIC", "HYPERV", "LOCALTIME", "GUEST_AGENT":
			features[key] = map[bool]string{true: "YES", false: "NO"}[strings.EqualFold(value, "YES")]
		case "GIC":
			if value != "" && value != "2" && value != "3" {
				features[key] = "host"
			}
		case "MIGRATE_AUTO_CONVERGE":
			features[key] = strings.ReplaceAll(value, " ", "")
		}
	}
}

func (o *oned) updateBackup(sent section) {
	config := section{
		"BACKUP_VOLATILE": "NO", "FS_FREEZE": "NONE", "INCREMENT_MODE": "CBT", "INTERACTIVE": "NO", "MODE": "FULL",
		"INCREMENTAL_BACKUP_ID": "-1", "LAST_INCREMENT_ID": "-1",
	}
	for key, value := range sent {
		config[key] = strings.ToUpper(value)
	}
	o.backup["BACKUP_CONFIG"] = []section{config}
}

func (o *oned) completeGraphics() {
	graphics := o.template.first("GRAPHICS")
	if graphics == nil {
		return
	}
	graphics["PORT"] = cmp.Or(graphics["PORT"], strconv.Itoa(5900+o.id))
	if graphics["RANDOM_PASSWD"] == "YES" && graphics["PASSWD"] == "" {
		graphics["PASSWD"] = strings.Repeat("f00d", 16)
	}
	if length := map[string]int{"vnc": 8, "spice": 59}[strings.ToLower(graphics["TYPE"])]; length > 0 && len(graphics["PASSWD"]) > length {
		graphics["PASSWD"] = graphics["PASSWD"][:length]
	}
}

func (o *oned) checkVideo() error {
	video := o.template.first("VIDEO")
	if video == nil {
		return nil
	}
	if video["TYPE"] = strings.ToLower(video["TYPE"]); video["TYPE"] == "" {
		return errors.New("Video TYPE is required")
	}
	if video["TYPE"] != "virtio" && (video["ATS"] == "YES" || video["IOMMU"] == "YES") {
		return errors.New("IOMMU and ATS are only available for virtio TYPE")
	}
	return nil
}

func (o *oned) setBootOrder() error {
	for _, device := range slices.Concat(o.template["DISK"], o.template["NIC"]) {
		delete(device, "ORDER")
	}
	for i, name := range strings.Fields(strings.ReplaceAll(strings.ToUpper(o.template.first("OS")["BOOT"]), ",", " ")) {
		kind := strings.TrimRight(name, "0123456789")
		device := o.device(kind, name[len(kind):])
		if device == nil {
			return fmt.Errorf("Wrong OS/BOOT value. Device with %s_ID %s not found", kind, name[len(kind):])
		}
		device["ORDER"] = strconv.Itoa(i + 1)
	}
	return nil
}

var ethKey = regexp.MustCompile(`^ETH\d+_`)

// updateContext expands only the values that differ from the stored ones.
func (o *oned) updateContext(sent section, appends bool) error {
	old := o.template.first("CONTEXT")
	if sent == nil {
		return nil
	} else if old == nil {
		return errors.New("Virtual machine does not have context, cannot add a new one")
	}
	next, isChanged := section{}, false
	if appends {
		next = maps.Clone(old)
	}
	for key, value := range sent {
		if stored, ok := old[key]; ok && stored == value {
			next[key] = value
			continue
		}
		if ethKey.MatchString(key) {
			return fmt.Errorf("Unable to update %s, update NIC to update network context", key)
		}
		expanded, err := o.expand(key, value)
		if err != nil {
			return err
		}
		next[key], isChanged = expanded, true
	}
	// The server misses a removed key that sorts after all that were sent.
	lastSent := slices.Max(slices.AppendSeq([]string{""}, maps.Keys(sent)))
	for key := range old {
		_, stays := next[key]
		isChanged = isChanged || !stays && key < lastSent
	}
	next["TARGET"], next["DISK_ID"] = old["TARGET"], old["DISK_ID"]
	o.writeNetworkContext(next)
	o.template["CONTEXT"] = []section{next}
	if isChanged && o.isRunning {
		o.busy, o.guestContext = 17, maps.Clone(next)
	}
	return nil
}

func (o *oned) writeNetworkContext(context section) {
	for _, nic := range o.template["NIC"] {
		if context["NETWORK"] == "YES" {
			context["ETH"+nic["NIC_ID"]+"_IP"] = nic["IP"]
		}
	}
}

var (
	contextVariable = regexp.MustCompile(`\\.|\$(\w*)(?:\[(\w+)\])?`)
	contextFile     = regexp.MustCompile(`\$FILE\[IMAGE_ID=(\d)\] ?`)
	errParsing      = errors.New("Error parsing") //nolint:staticcheck // These are the words of the server.
)

func (o *oned) expand(key, text string) (expanded string, err error) {
	if key == "FILES_DS" {
		if contextFile.ReplaceAllString(text, "") != "" {
			return "", errParsing
		}
		return strings.NewReplacer("<3>", "init.sh", "<4>", "second.sh").Replace(contextFile.ReplaceAllString(text, "dummy_path:'<$1>' ")), nil
	}
	known := map[string]string{"$NAME": o.name, "$USER[SSH_PUBLIC_KEY]": "ssh-ed25519 AAAAC3Nza admin@example"}
	expanded = contextVariable.ReplaceAllStringFunc(text, func(written string) string {
		if written[0] != '$' {
			return written
		}
		found := contextVariable.FindStringSubmatch(strings.ToUpper(written))
		if found[1] == "" {
			err = errParsing
		}
		return cmp.Or(known[found[0]], o.template.first(found[1])[found[2]], o.user.text(found[0][1:]))
	})
	if key == "PASSWORD" {
		expanded = encrypted(expanded)
	}
	return expanded, err
}
