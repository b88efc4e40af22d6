# Limits, for supervisor.pl. The kernel's own are backstops that a command meets as an odd error. The watchdog looks
# five times a second, stops the command that is most to blame, and says why.

my ($watched_at, $disk_used, $most_free) = (0, 0, 0);

sub restrict {
  my %limits = (1 => $disk_limit, 4 => 0, $task_limit ? (6 => $task_limit) : ());    # file size, core dumps, tasks
  for my $resource (keys %limits) {
    my $limit = pack 'Q Q', ($limits{$resource}) x 2;
    syscall $call{prlimit}, 0, $resource + 0, $limit, 0;
  }
  open my $score, '>', '/proc/self/oom_score_adj' or return;
  syswrite $score, 1000;
}

sub slurp { open my $file, '<', $_[0] or return ''; sysread $file, my $text, 4096; $text }

# The living descendants of each keeper. Those whose keeper was killed are under 1.
sub process_trees {
  my (%children, %trees);
  opendir my $all, '/proc';
  for my $pid (grep { /^\d+$/ } readdir $all) {
    my ($state, $parent) = slurp("/proc/$pid/stat") =~ /.*\) (\S) (\d+)/s or next;
    push @{ $children{$parent} }, $pid unless $state eq 'Z' || $keepers{$pid};
  }
  for my $keeper (1, keys %keepers) {
    my @tree = @{ $children{$keeper} // [] };
    for (my $i = 0; $i < @tree; $i++) { push @tree, @{ $children{ $tree[$i] } // [] } }
    $trees{$keeper} = \@tree;
  }
  \%trees;
}

# Freezes first: a fork bomb fills each place that a killed process leaves.
sub kill_tree {
  my ($keeper, %frozen) = @_;
  while (my @running = grep { !$frozen{$_}++ } @{ process_trees()->{$keeper} // [] }) {
    kill 'STOP', map { (-$_, $_) } @running;
  }
  kill 'KILL', keys %frozen;
  kill 'CONT', $keeper;
}

sub stop {
  my ($keeper, $limit) = @_;
  my $channel = $channels{ $keepers{$keeper} // '' };
  $channel->{limit} = $limit if $channel;
  kill_tree($keeper);
}

sub total { my $sum = 0; $sum += $_ for @_; $sum }

sub memory_of {
  my ($file, $fields, @pids) = @_;
  1024 * total(map { slurp("/proc/$_/$file") =~ /^(?:$fields):\s*(\d+)/mg } @pids);
}

sub stop_greediest {
  my ($limit, $most, $trees, $measure) = @_;
  my %use = map { $_ => $measure->(@{ $trees->{$_} }) } keys %$trees;
  stop((sort { $use{$b} <=> $use{$a} } keys %use)[0], $limit) if total(values %use) > $most;
}

# Walking the files is slow, so it waits until the file system has lost enough room for the limit to be in reach.
sub disk_overflows {
  my ($path, $buffer) = ($disk_paths[0], "\0" x 256);
  syscall $call{statfs}, $path, $buffer;
  my ($block, $free_blocks) = unpack 'x8 q x16 Q', $buffer;
  my $free = $block * $free_blocks;
  $most_free = $free if $free > $most_free;
  return 0 if $most_free - $free < ($disk_used < $disk_limit * 0.95 ? $disk_limit - $disk_used : $disk_limit * 0.05);
  $most_free = $free;
  my $before = $disk_used;
  $disk_used = 1024 * total(`du -sk @disk_paths 2>/dev/null` =~ /^(\d+)/mg);
  $disk_used > $disk_limit && $disk_used > $before;
}

sub watch {
  my ($now) = slurp('/proc/uptime') =~ /^(\S+)/;
  return if $now < $watched_at + 0.19;
  $watched_at = $now;
  my $trees = process_trees();
  stop_greediest('processes', $process_limit, $trees, sub { scalar @_ });
  # Resident sizes are quick to read but count shared pages many times, so the slow, exact ones have the last word.
  if (memory_of('status', 'RssAnon|RssShmem', map { @$_ } values %$trees) > $memory_limit) {
    stop_greediest('memory', $memory_limit, $trees, sub { memory_of('smaps_rollup', 'Pss_Anon|Pss_Shmem', @_) });
  }
  if (disk_overflows()) {
    stop_greediest('disk', -1, $trees, sub { total(map { 1 + (slurp("/proc/$_/io") =~ /^write_bytes: (\d+)/m)[0] } @_) });
  }
}

main();
