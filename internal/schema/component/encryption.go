package component

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"github.com/safecfg/safecfg/internal/schema/rules"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// wildcards returns a resource as the API server spells it, then the patterns that cover it.
func wildcards(resource string) [3]string {
	name, group, _ := strings.Cut(resource, ".")
	return [3]string{name + "." + group, "*." + group, "*.*"}
}

func checkEncryption(root field) {
	earlier := map[string]bool{}
	for entry := range root.At("resources").Items() {
		own := map[string]bool{}
		for resource := range entry.At("resources").Items() {
			own[wildcards(resource.Text())[0]] = true
		}
		for resource := range entry.At("resources").Items() {
			names := wildcards(resource.Text())
			if slices.ContainsFunc(names[1:], func(pattern string) bool { return earlier[pattern] || own[pattern] && pattern != names[0] }) {
				resource.Fail("a wildcard in this or an earlier entry already covers the resource", "give it an entry of its own, above the wildcard")
			}
			earlier[names[0]] = true
		}
		for provider := range entry.At("providers").Items() {
			if len(providerNames(provider.Node)) != 1 {
				provider.Fail("each item must have exactly one of aescbc, aesgcm, secretbox, kms and identity", "begin each provider with a dash, and write identity: {}")
			}
			if kms := provider.At("kms"); kms.Kind() == yamledit.Mapping {
				checkKMS(kms, entry.Repeats(kms.At("name").Text()))
			}
		}
	}
}

func providerNames(provider *yamledit.Node) []string {
	return slices.DeleteFunc([]string{"aescbc", "aesgcm", "secretbox", "kms", "identity"}, func(name string) bool { return provider.Get(name).IsNull() })
}

func checkKMS(kms field, nameIsTaken bool) {
	name, cache := kms.At("name"), kms.At("cachesize")
	if version := kms.At("apiVersion"); version.Text() != "v2" {
		if !kms.Enabled("KMSv1") {
			version.Fail("KMS v1 needs the API server's feature gate KMSv1", "write v2 for a new provider, and turn the gate on for one that has stored data")
		}
		if cache.Number(1) == 0 {
			cache.Fail("this must not be zero", "write -1 for no cache")
		}
	} else {
		cache.OnlyWith(false, "apiVersion: v1")
		if nameIsTaken || strings.Contains(name.Text(), ":") {
			name.Fail("the name must have no colon, and no other provider may have it", "choose another")
		}
	}
}

// A chain is what the API server can read of one resource, and what it writes.
type chain struct {
	secrets map[string]string // by the prefix that stored data has
	writes  string            // the first of the prefixes
}

const plainText = "identity"

// chains gives the lists of providers of each resource and wildcard, in the order of their entries.
type chains map[string]*lists

// lists are shared by the resources that stand in the same entries.
type lists struct {
	last    field
	earlier *lists
}

func readChains(root field) chains {
	c := chains{}
	for entry := range root.At("resources").Items() {
		extended := map[*lists]*lists{}
		for resource := range entry.At("resources").Items() {
			name := wildcards(resource.Text())[0]
			if extended[c[name]] == nil {
				extended[c[name]] = &lists{entry.At("providers"), c[name]}
			}
			c[name] = extended[c[name]]
		}
	}
	return c
}

// providers returns the lists that serve a resource. With none, it is plain text.
func (c chains) providers(resource string) *lists {
	names := wildcards(resource)
	return cmp.Or(c[names[0]], c[names[1]], c[names[2]])
}

// readChain leaves out the keys that no server can have used.
func readChain(l *lists) chain {
	c := chain{secrets: map[string]string{}}
	add := func(prefix, secret string) {
		if _, shadowed := c.secrets[prefix]; !shadowed {
			c.secrets[prefix] = secret
		}
		if c.writes == "" {
			c.writes = prefix
		}
	}
	if l == nil {
		add(plainText, "")
	}
	var all []field
	for ; l != nil; l = l.earlier {
		all = append(all, l.last)
	}
	for _, list := range slices.Backward(all) {
		list.Each("[].{value}", func(provider field) {
			switch name := provider.Key().Text(); {
			case provider.IsNull():
			case name == plainText:
				add(plainText, "")
			case name == "kms":
				add("kms provider "+provider.At("name").Text(), fmt.Sprint(provider.At("apiVersion").Text() == "v2"))
			}
			for key := range provider.At("keys").Items() {
				if text := key.At("secret").Text(); isAESKey(text) {
					secret, _ := base64.StdEncoding.DecodeString(text)
					add(provider.Key().Text()+" key "+key.At("name").Text(), string(secret))
				}
			}
		})
	}
	return c
}

// Unencrypted sorts out the resources that the configuration at root stores as plain
// text: those for which it has no entry, and those for which an entry says so.
func Unencrypted(root *yamledit.Node, resources []string) (missing, exempt []string) {
	_, f := read(root, rules.Reader{})
	all := readChains(f)
	for _, resource := range resources {
		if l := all.providers(resource); l == nil {
			missing = append(missing, resource)
		} else if readChain(l).writes == plainText {
			exempt = append(exempt, resource)
		}
	}
	return missing, exempt
}

func guardEncryption(before, after field) {
	old, now := readChains(before), readChains(after)
	judged := map[[2]*lists]bool{}
	for _, root := range []field{before, after} {
		root.Each("resources[].resources[]", func(resource field) {
			was, is := old.providers(resource.Text()), now.providers(resource.Text())
			if judged[[2]*lists{was, is}] {
				return
			}
			judged[[2]*lists{was, is}] = true
			at := after.At("resources")
			if is != nil {
				at = is.last
			}
			guardChain(at, readChain(was), readChain(is), len(old) == 0)
		})
	}
}

// guardChain judges what happens to the data of one resource. Nothing may have been stored under a new file.
func guardChain(f field, was, is chain, isNew bool) {
	if was.writes != plainText && was.writes != "" && is.writes == plainText {
		opens(f, "what is encrypted today would be stored as plain text")
	}
	var lost []string
	for prefix, secret := range was.secrets {
		if kept, ok := is.secrets[prefix]; !ok || kept != secret {
			lost = append(lost, prefix)
		}
	}
	switch slices.Sort(lost); {
	case len(lost) > 0 && isNew:
		f.Warn(ErrStrandedData, "data that is already stored as plain text cannot be read", "add identity: {} as the last provider, unless the cluster is new")
	case len(lost) > 0:
		f.Refuse(ErrStrandedData, "data that was stored under "+strings.Join(lost, " or ")+" could no longer be read",
			"keep it until every object has been written anew, and only then allow "+string(ErrStrandedData))
	}
}
