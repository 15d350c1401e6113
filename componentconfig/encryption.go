package componentconfig

import (
	"crypto/rand"
	"encoding/base64"
	"errors"
	"slices"

	"github.com/safecfg/safecfg"
	"github.com/safecfg/safecfg/internal/schema"
	"github.com/safecfg/safecfg/internal/schema/component"
	"github.com/safecfg/safecfg/internal/yamledit"
)

// A Provider is a cipher whose keys are in the file. Set a KMS provider by its path.
type Provider string

// The providers. Kubernetes rates Secretbox the strongest.
const (
	Secretbox Provider = "secretbox"
	AESCBC    Provider = "aescbc"
	AESGCM    Provider = "aesgcm" // its key must be rotated every 200,000 writes
)

// Encrypt has the API server encrypt those of the resources, such as "secrets",
// that it does not encrypt yet. What is stored as plain text stays readable.
//
// The secret is as for [File.AddKey]. Every API server of a cluster needs the same.
func (f *File) Encrypt(provider Provider, keyName string, secret []byte, resources ...string) error {
	k, _, err := f.keyNamed(keyName, secret)
	if err != nil {
		return err
	}
	root := f.file.Doc.Root()
	if len(resources) == 0 {
		return root.Problem(safecfg.ErrInvalidValue, "no resource is named", `give one such as "secrets"`)
	}
	missing, exempt := component.Unencrypted(root, resources)
	if len(exempt) > 0 {
		return root.Problem(safecfg.ErrInvalidValue, "an entry has "+exempt[0]+" stored as plain text", "put a provider with a key first in it, as UseKey does")
	}
	if len(missing) == 0 {
		return nil
	}
	return f.Set("resources[+]", struct {
		Resources []string           `json:"resources"`
		Providers []map[Provider]any `json:"providers"`
	}{missing, []map[Provider]any{
		{provider: map[string][]key{"keys": {k}}},
		{"identity": struct{}{}},
	}})
}

type key struct {
	Name   string `json:"name"`
	Secret string `json:"secret"`
}

// keyNamed returns the key that a name and a secret stand for, and whether the file has it.
func (f *File) keyNamed(name string, secret []byte) (k key, exists bool, err error) {
	if err := f.need(Encryption); err != nil {
		return key{}, false, err
	}
	k = key{name, base64.StdEncoding.EncodeToString(secret)}
	if old := named(name, f.keys()); len(old) > 0 {
		stored := old[0].Get("secret").Text()
		if secret != nil && stored != k.Secret {
			err = old[0].Problem(safecfg.ErrDuplicateKey, "another key has this name, and stored data may need it", "give the new key a new name")
		}
		return key{name, stored}, true, err
	}
	if secret == nil {
		secret = make([]byte, 32)
		_, _ = rand.Read(secret) // which never fails
		k.Secret = base64.StdEncoding.EncodeToString(secret)
	}
	return k, false, nil
}

// keys returns the keys of an encryption file, in its order.
func (f *File) keys() []*yamledit.Node { return keysIn(f.file.Doc.Root().Get("resources")) }

func keysIn(n *yamledit.Node) (keys []*yamledit.Node) {
	for below := range n.Walk() {
		if below.Key().Text() == "keys" {
			keys = slices.AppendSeq(keys, below.Items())
		}
	}
	return keys
}

func named(name string, keys []*yamledit.Node) []*yamledit.Node {
	return slices.DeleteFunc(slices.Clone(keys), func(key *yamledit.Node) bool { return key.Get("name").Text() != name })
}

// providerOf returns the item of providers that has a key.
func providerOf(key *yamledit.Node) *yamledit.Node { return key.Parent().Parent().Parent() }

// editKeys calls edit with the keys of each entry that has some.
func (f *File) editKeys(edit func(keys []*yamledit.Node) error) error {
	if err := f.need(Encryption); err != nil {
		return err
	}
	root := f.file.Doc.Root()
	if f.keys() == nil {
		return root.Problem(safecfg.ErrNotFound, "no provider has keys in this file", "add one with Encrypt")
	}
	return f.file.Doc.Atomically(func() error {
		for entry := range root.Get("resources").Items() {
			if keys := keysIn(entry); keys != nil {
				if err := edit(keys); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// AddKey adds a key for reading alone, to the first provider that has keys in each
// entry. It is the first step of a rotation where there are several API servers:
// restart them all with it before [File.UseKey].
//
// A nil secret stands for that of the key with this name, or else for 32 random bytes.
func (f *File) AddKey(name string, secret []byte) error {
	k, _, err := f.keyNamed(name, secret)
	if err != nil {
		return err
	}
	return f.editKeys(func(keys []*yamledit.Node) error {
		if providers := providerOf(keys[0]).Parent(); providers.First().Get("kms") != nil {
			return providers.Problem(safecfg.ErrInvalidValue, "a KMS writes this data, and a key in the file is weaker", "rotate the key in the KMS")
		}
		if len(named(name, keys)) > 0 {
			return nil
		}
		value, _ := schema.Encode(k) // of two strings
		_, err := keys[0].Parent().Append(value)
		return err
	})
}

// UseKey has new data encrypted with a key that the file has, by moving it and its
// provider to the front. The other keys stay, for reading.
func (f *File) UseKey(name string) error {
	if f.need(Encryption) == nil && len(named(name, f.keys())) == 0 {
		return f.file.Doc.Root().Problem(safecfg.ErrNotFound, "no key has this name", "add it first")
	}
	return f.editKeys(func(keys []*yamledit.Node) error {
		if own := named(name, keys); len(own) > 0 {
			provider := providerOf(own[0])
			return errors.Join(moveToFront(own[0]), moveToFront(provider))
		}
		return nil
	})
}

func moveToFront(item *yamledit.Node) error {
	list := item.Parent()
	if item == list.First() {
		return nil
	}
	if _, err := list.Insert(item.Value(), list.First()); err != nil {
		return err
	}
	return item.Remove()
}

// RotateKey is [File.AddKey] and [File.UseKey] at once, for a cluster with one API server.
// It does nothing if the file has the key, so repeating an old rotation undoes no later one.
func (f *File) RotateKey(name string, secret []byte) error {
	if _, exists, err := f.keyNamed(name, secret); exists || err != nil {
		return err
	}
	return f.file.Doc.Atomically(func() error {
		if err := f.AddKey(name, secret); err != nil {
			return err
		}
		return f.UseKey(name)
	})
}

// RemoveKey removes a key, and a provider that is left with none. That is the last
// step of a rotation: allow [ErrStrandedData] once every object has been written anew.
func (f *File) RemoveKey(name string) error {
	return f.editKeys(func(keys []*yamledit.Node) error {
		for _, key := range named(name, keys) {
			if key.Parent().Len() == 1 {
				key = providerOf(key)
			}
			if err := key.Remove(); err != nil {
				return err
			}
		}
		return nil
	})
}
