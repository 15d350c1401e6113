# usage: ruby -e "$(cat environments.rb)" < questions.jsonl
# Answers each line, {"environment": DIR, "global": FILE, "facts": FILE, "keys": [...]},
# with a line of {"answers": [{"value": ...} or {"error": ...}]}. It
# asks Puppet's own lookup, and starts no Facter. Each fact is a top-scope variable too.
require 'json'
require 'puppet'
require 'tmpdir'

# Makes what JSON cannot carry visible, so that a retyped value never compares equal.
# JRuby does not print every float exactly.
def plain(value)
  case value
  when Hash then value.to_h { |k, v| [k.is_a?(String) ? k : "<#{k.class} #{k.inspect}>", plain(v)] }
  when Array then value.map { |v| plain(v) }
  when String then value.dup.force_encoding('UTF-8').valid_encoding? ? value : "<bytes #{value.inspect}>"
  when Integer, true, false, nil then value
  when Float then value.finite? ? { '<Float bits>' => [value].pack('G').unpack1('Q>').to_s } : "<Float #{value}>"
  when Puppet::Pops::Types::PSensitiveType::Sensitive then { '<Sensitive>' => plain(value.unwrap) }
  else "<#{value.class} #{value}>"
  end
end

def scope_of(env, question)
  compiler = Puppet::Parser::Compiler.new(Puppet::Node.new('node', environment: env))
  facts = question['facts'] ? JSON.parse(File.read(question['facts'])) : {}
  compiler.topscope.set_facts(facts)
  facts.each { |name, value| compiler.topscope.setvar(name, value, privileged: true) }
  Puppet::Pops::Lookup::LookupAdapter.adapt(compiler).set_global_hiera_config_path(question['global']) if question['global']
  compiler.topscope
end

# Puppet forgets that lookup_options failed, so the lookup after a failure gets a
# new compiler, unless the question says "warm".
# With "again", it keeps the compiler of the last question, and so the files it has read.
def answers(env, question)
  scope = question['again'] ? $last : nil
  question['keys'].map do |key|
    $last = scope ||= scope_of(env, question)
    Puppet.override(current_environment: scope.environment, loaders: scope.compiler.loaders, global_scope: scope) do
      value = Puppet::Pops::Lookup.lookup(key, nil, nil, false, question['merge'], Puppet::Pops::Lookup::Invocation.new(scope))
      { value: plain(value) }
    end
  rescue StandardError, SystemStackError => e
    scope = nil unless question['warm'] || e.message.include?('did not find a value')
    { error: e.message.scrub[0, 300] }
  end
end

Dir.mktmpdir do |home|
  Puppet.initialize_settings(%w[confdir vardir codedir logdir rundir].flat_map { |s| ["--#{s}", home] })
  Puppet::Util::Log.newdestination(File.join(home, 'log'))
  $stdout.sync = true
  $stdin.each_line do |line|
    question = JSON.parse(line.force_encoding('UTF-8'))
    environments = Puppet::Environments::Directories.new(File.dirname(question['environment']), [])
    Puppet.override(environments: environments) do
      env = environments.get!(File.basename(question['environment']))
      puts JSON.generate({ answers: answers(env, question) }, max_nesting: false)
    end
  end
end
