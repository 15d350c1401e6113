package upstream

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/resourcequota"
	quotavalidation "k8s.io/apiserver/pkg/admission/plugin/resourcequota/apis/resourcequota/validation"
	webhookconfig "k8s.io/apiserver/pkg/admission/plugin/webhook/config"
	"k8s.io/apiserver/pkg/apis/apiserver"
	"k8s.io/apiserver/pkg/apis/apiserver/install"
	servervalidation "k8s.io/apiserver/pkg/apis/apiserver/validation"
	"k8s.io/apiserver/pkg/apis/audit"
	auditscheme "k8s.io/apiserver/pkg/audit"
	"k8s.io/apiserver/pkg/audit/policy"
	authenticationcel "k8s.io/apiserver/pkg/authentication/cel"
	authorizationcel "k8s.io/apiserver/pkg/authorization/cel"
	"k8s.io/apiserver/pkg/server/options/encryptionconfig"
	"k8s.io/apiserver/pkg/util/feature"
	cliflag "k8s.io/component-base/cli/flag"
	logsapi "k8s.io/component-base/logs/api/v1"
	_ "k8s.io/component-base/logs/json/register"
	"k8s.io/klog/v2"
	"k8s.io/kubernetes/pkg/kubeapiserver/authorizer"
	kubeletconfig "k8s.io/kubernetes/pkg/kubelet/apis/config"
	kubeletscheme "k8s.io/kubernetes/pkg/kubelet/apis/config/scheme"
	kubeletvalidation "k8s.io/kubernetes/pkg/kubelet/apis/config/validation"
	"k8s.io/kubernetes/pkg/kubelet/eviction"
	proxyconfig "k8s.io/kubernetes/pkg/proxy/apis/config"
	proxyscheme "k8s.io/kubernetes/pkg/proxy/apis/config/scheme"
	proxyvalidation "k8s.io/kubernetes/pkg/proxy/apis/config/validation"
	schedulerconfig "k8s.io/kubernetes/pkg/scheduler/apis/config"
	schedulerscheme "k8s.io/kubernetes/pkg/scheduler/apis/config/scheme"
	schedulervalidation "k8s.io/kubernetes/pkg/scheduler/apis/config/validation"
	"k8s.io/kubernetes/plugin/pkg/admission/eventratelimit"
	limitvalidation "k8s.io/kubernetes/plugin/pkg/admission/eventratelimit/apis/eventratelimit/validation"
	podsecurityload "k8s.io/pod-security-admission/admission/api/load"
	podsecurityvalidation "k8s.io/pod-security-admission/admission/api/validation"
)

var (
	serverScheme = runtime.NewScheme()
	serverCodecs = serializer.NewCodecFactory(serverScheme, serializer.EnableStrict)

	authenticationCompiler = authenticationcel.NewDefaultCompiler()
	authorizationCompiler  = authorizationcel.NewDefaultCompiler()

	_, kubeletCodecs, _ = kubeletscheme.NewSchemeAndCodecs(serializer.EnableStrict)
)

func init() {
	klog.SetLogger(klog.Logger{}) // which prints nothing
	install.Install(serverScheme)
	if err := logsapi.AddFeatureGates(feature.DefaultMutableFeatureGate); err != nil {
		panic(err)
	}
}

// A judge gives the verdict of a file's reader. It may write into dir.
type judge func(data []byte, dir string) error

// decode is strict, so that a setting which the reader would only log and lose counts as refused.
func decode[T runtime.Object](codecs serializer.CodecFactory, data []byte) (config T, err error) {
	defer func() {
		if r := recover(); r != nil { // the kubelet's defaults panic on an unknown feature gate
			err = fmt.Errorf("panic: %v", r)
		}
	}()
	object, err := runtime.Decode(codecs.UniversalDecoder(), data)
	config, ok := object.(T)
	if err == nil && !ok {
		err = fmt.Errorf("the file holds a %T", object)
	}
	return config, err
}

func judgeKubelet(data []byte, _ string) error {
	c, err := decode[*kubeletconfig.KubeletConfiguration](*kubeletCodecs, data)
	if err != nil {
		return err
	}
	c.FailCgroupV1, c.SingleProcessOOMKill = false, nil // these are judged by the host's cgroups
	_, thresholds := eviction.ParseThresholdConfig(nil, c.EvictionHard, c.EvictionSoft, c.EvictionSoftGracePeriod, c.EvictionMinimumReclaim)
	_, suites := cliflag.TLSCipherSuites(c.TLSCipherSuites)
	_, version := cliflag.TLSVersion(c.TLSMinVersion)
	return errors.Join(kubeletvalidation.ValidateKubeletConfiguration(c, feature.DefaultFeatureGate), thresholds, suites, version)
}

func judgeProxy(data []byte, _ string) error {
	c, err := decode[*proxyconfig.KubeProxyConfiguration](proxyscheme.Codecs, data)
	if err != nil {
		return err
	}
	if c.DetectLocalMode == "" { // as the program does before it validates
		c.DetectLocalMode = proxyconfig.LocalModeClusterCIDR
	}
	return proxyvalidation.Validate(c).ToAggregate()
}

func judgeScheduler(data []byte, _ string) error {
	c, err := decode[*schedulerconfig.KubeSchedulerConfiguration](schedulerscheme.Codecs, data)
	if err != nil {
		return err
	}
	c.APIVersion = "kubescheduler.config.k8s.io/v1"
	errs := []error{schedulervalidation.ValidateKubeSchedulerConfiguration(c)}
	for _, profile := range c.Profiles {
		for _, plugin := range profile.PluginConfig {
			if args, ok := plugin.Args.(*schedulerconfig.NodeResourcesFitArgs); ok { // the plugin does this itself
				errs = append(errs, schedulervalidation.ValidateNodeResourcesFitArgs(nil, args))
			}
		}
	}
	return errors.Join(errs...)
}

func judgeAudit(data []byte, _ string) error {
	if _, err := decode[*audit.Policy](serializer.NewCodecFactory(auditscheme.Scheme, serializer.EnableStrict), data); err != nil {
		return err
	}
	_, err := policy.LoadPolicyFromBytes(data)
	return err
}

func save(data []byte, dir string) (string, error) {
	path := filepath.Join(dir, "config.yaml")
	return path, os.WriteFile(path, data, 0o600)
}

func judgeEncryption(data []byte, dir string) error {
	c, err := decode[*apiserver.EncryptionConfiguration](serverCodecs, data)
	if err != nil {
		return err
	}
	for _, entry := range c.Resources {
		if slices.ContainsFunc(entry.Providers, func(p apiserver.ProviderConfiguration) bool { return p.KMS != nil }) {
			return servervalidation.ValidateEncryptionConfiguration(c, false).ToAggregate() // the loader would dial it
		}
	}
	path, err := save(data, dir)
	if err == nil {
		_, err = encryptionconfig.LoadEncryptionConfig(context.Background(), path, false, "test")
	}
	return err
}

func judgeAuthentication(data []byte, _ string) error {
	c, err := decode[*apiserver.AuthenticationConfiguration](serverCodecs, data)
	if err != nil {
		return err
	}
	return servervalidation.ValidateAuthenticationConfiguration(authenticationCompiler, c, nil).ToAggregate()
}

func judgeAuthorization(data []byte, dir string) error {
	path, err := save(nil, dir)
	if err == nil {
		_, err = authorizer.LoadAndValidateData(bytes.ReplaceAll(data, []byte("/etc/webhook.conf"), []byte(path)), authorizationCompiler, nil)
	}
	return err
}

func judgeAdmission(data []byte, _ string) error {
	c, err := decode[*apiserver.AdmissionConfiguration](serverCodecs, data)
	if err != nil {
		return err
	}
	seen := map[string]bool{}
	for _, plugin := range c.Plugins {
		if plugin.Configuration != nil && !seen[plugin.Name] {
			config, _ := admission.GetAdmissionPluginConfigurationFor(plugin)
			err = errors.Join(err, judgePlugin(plugin.Name, config))
		}
		seen[plugin.Name] = true
	}
	return err
}

func judgePlugin(name string, config io.Reader) error {
	switch name {
	case "PodSecurity":
		c, err := podsecurityload.LoadFromReader(config)
		if err != nil {
			return err
		}
		return podsecurityvalidation.ValidatePodSecurityConfiguration(c).ToAggregate()
	case "EventRateLimit":
		c, err := eventratelimit.LoadConfiguration(config)
		if err != nil {
			return err
		}
		return limitvalidation.ValidateConfiguration(c).ToAggregate()
	case "ResourceQuota":
		c, err := resourcequota.LoadConfiguration(config)
		if err != nil {
			return err
		}
		return quotavalidation.ValidateConfiguration(c).ToAggregate()
	case "ValidatingAdmissionWebhook":
		_, err := webhookconfig.LoadConfig(config)
		return err
	}
	return nil
}
