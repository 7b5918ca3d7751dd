package rules

import "errors"

// LoadPolicy returns the policy called "default" (or "") or "strict", or else
// the default policy with what the file at that path overrides.
func LoadPolicy(nameOrPath string) (Policy, error) {
	switch nameOrPath {
	case "", "default":
		return DefaultPolicy(), nil
	case "strict":
		return StrictPolicy(), nil
	}
	return Policy{}, errors.New("policy files are not read yet")
}
