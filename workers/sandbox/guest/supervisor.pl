# Process 1 of every sandbox. It runs commands, moves files and relays connections for the worker, all over its own
# standard input and output, so that one protocol serves every driver. It exits when its input ends, and the kernel
# then kills everything else. It is Perl because that is in nearly every image, starts in 2 ms and takes 2 MB.
# link.ts describes the frames; watchdog.pl is appended to this file.
# It loads no module, not even strict, since an image may have none; a test compiles it strictly.

our ($arch, $memory_limit, $process_limit, $task_limit, $disk_limit, @disk_paths) = @ARGV;
our %call = $arch eq 'arm64'
  ? (prctl => 167, setsid => 157, prlimit => 261, statfs => 43, exit => 94)
  : (prctl => 157, setsid => 112, prlimit => 302, statfs => 137, exit => 231);
sub CHUNK () { 65536 } sub EAGAIN () { 11 } sub F_SETFL () { 4 } sub O_NONBLOCK () { 2048 } sub WNOHANG () { 1 }

our %channels;    # by id: its handles (stdout, stderr, status, sink, listener) and, for a command, its keeper
our %keepers;     # by process id: the channel's id. A keeper outlives its channel while background processes run
my ($inbox, $next_accepted) = ('', 2**31);

sub send_frame {
  my ($id, $type, $payload) = @_;
  my $frame = pack 'N N a a*', length($payload // ''), $id, $type, $payload // '';
  while (length $frame) { substr $frame, 0, syswrite(STDOUT, $frame) // exit(1), '' }
}

sub finish { my ($id, $type, $payload) = @_; delete $channels{$id}; send_frame($id, $type, $payload) }
sub unblocked { fcntl $_[0], F_SETFL, O_NONBLOCK; $_[0] }
sub quit { syscall $call{exit}, $_[0] + 0 }

# The keeper adopts the command's orphans, so that even a daemon can be found and killed with it.
sub keep {
  my ($status, $cwd, $command, @env) = @_;
  syscall $call{prctl}, 36, 1;    # PR_SET_CHILD_SUBREAPER
  my $shell = fork // do { print STDERR "Cannot start a process: $!\n"; syswrite $status, 126; quit(0) };
  if (!$shell) {
    syscall $call{setsid};
    $SIG{PIPE} = 'DEFAULT';
    restrict();
    %ENV = (%ENV, map { split /=/, $_, 2 } @env);
    chdir $cwd or do { print STDERR "Cannot enter $cwd: $!\n"; quit(126) };
    exec 'bash', '--norc', '-c', $command or do { print STDERR "Cannot start bash: $!\n"; quit(126) };
  }
  close $_ for *STDIN, *STDOUT, *STDERR;
  while ((my $ended = wait) > 0) { syswrite $status, $? & 127 ? 128 + ($? & 127) : $? >> 8 if $ended == $shell }
  quit(0);
}

sub start_command {
  my ($id, $streams, @command) = @_;
  pipe my $stdin, my $sink and pipe my $stdout, my $out and pipe my $stderr, my $err and pipe my $status, my $report
    or return finish($id, '!', "Cannot start a command: $!");
  my $keeper = fork // return finish($id, '!', "Cannot start a command: $!");
  if (!$keeper) {
    %channels = ();
    open STDIN, '<&', $stdin;
    open STDOUT, '>&', $out;
    open STDERR, '>&', $streams eq 'joined' ? $out : $err;
    close $_ for $stdin, $sink, $stdout, $out, $stderr, $err, $status;
    keep($report, @command);
  }
  $keepers{$keeper} = $id;
  $channels{$id} = { keeper => $keeper, status => $status, sink => unblocked($sink),
    stdout => unblocked($stdout), stderr => unblocked($stderr) };
}

sub read_file {
  my ($id, $path, $most) = @_;
  stat $path or return finish($id, '!', $! == 2 ? 'does not exist' : "cannot be read: $!");
  return finish($id, '!', -d _ ? 'is a folder' : 'is not a regular file') unless -f _;
  return finish($id, '!', 'has ' . (-s _) . " bytes, over the limit of $most") if -s _ > $most;
  open my $file, '<:raw', $path or return finish($id, '!', "cannot be read: $!");
  $channels{$id} = { stdout => $file, is_file => 1 };
}

sub write_file {
  my ($id, $path, $content) = @_;
  return finish($id, '!', -d _ ? 'is a folder' : 'is not a regular file') if -e $path && !-f _;
  mkdir substr $path, 0, pos $path while $path =~ m{./}g;
  my $file;
  my $written = open($file, '>:raw', $path) && print({$file} $content) && close($file);
  finish($id, $written ? 'z' : '!', $written ? '' : "cannot be written: $!");
}

sub loopback { pack 'S n C4 x8', 2, $_[0], 127, 0, 0, 1 }

sub relay {
  my ($id, $socket) = @_;
  setsockopt $socket, 6, 1, 1;    # TCP_NODELAY: otherwise each answer waits 40 ms for an acknowledgement
  $channels{$id} = { stdout => unblocked($socket), sink => $socket, is_socket => 1 };
}

sub listen_on_loopback {
  my ($id, $socket) = @_;
  socket $socket, 2, 1, 0 and bind $socket, loopback(0) and listen $socket, 512 or return finish($id, '!', "$!");
  $channels{$id} = { listener => unblocked($socket) };
  send_frame($id, 'y', unpack 'x2 n', getsockname $socket);
}

sub connect_to {
  my ($id, $port) = @_;
  for my $address (loopback($port), pack 'S n x19 C x4', 10, $port, 1) {
    socket my $socket, unpack('S', $address), 1, 0 or next;
    setsockopt $socket, 1, 21, pack 'q q', 1, 0;    # SO_SNDTIMEO: a full backlog must not hold everything up
    connect $socket, $address or next;
    relay($id, $socket);
    return send_frame($id, 'y');
  }
  finish($id, '!', "Nothing listens on port $port in the sandbox.");
}

sub receive {
  my ($id, $type, $payload) = @_;
  return start_command($id, split /\0/, $payload, -1) if $type eq 'x';
  return read_file($id, split /\0/, $payload) if $type eq 'r';
  return write_file($id, split /\0/, $payload, 2) if $type eq 'w';
  return listen_on_loopback($id) if $type eq 'l';
  return connect_to($id, $payload) if $type eq 'c';
  if ($type eq 'q') { kill 'KILL', -1; 1 while wait > 0; send_frame($id, 'z'); quit(0) }
  my $channel = $channels{$id} or return;
  if ($type eq 'd') { $channel->{sink} ? ($channel->{unwritten} .= $payload) : send_frame($id, 'a') }
  elsif ($type eq 'e') { shutdown $channel->{sink}, 1 if $channel->{is_socket}; delete $channel->{sink} }
  elsif ($type eq 'p') { $channel->{paused} = $payload }
  elsif ($type eq 'k') { $channel->{keeper} ? kill_tree($channel->{keeper}) : delete $channels{$id} }
}

# Sends one chunk on, and says whether there may be more.
sub forward {
  my ($id, $channel, $stream) = @_;
  my $source = $channel->{$stream} or return 0;
  my $length = sysread $source, my $chunk, CHUNK;
  if ($length) { send_frame($id, $stream eq 'stdout' ? 'd' : 's', $chunk) unless $channel->{ended}; return 1 }
  return 0 if !defined $length && $! == EAGAIN;
  delete $channel->{$stream};
  finish($id, 'z') if $channel->{is_file};
  send_frame($id, 'e') if $channel->{is_socket};
  delete $channels{$id} if $channel->{ended} && !$channel->{stdout} && !$channel->{stderr};
  0;
}

# The pipes stay open, and are emptied, for as long as a background process holds them.
sub end_command {
  my ($id, $channel) = @_;
  sysread delete $channel->{status}, my $code, 8;
  for my $stream ('stdout', 'stderr') { for (1 .. 17) { forward($id, $channel, $stream) or last } }
  send_frame($id, 'z', (length $code ? $code : 137) . " $channel->{limit}");
  @$channel{qw(ended paused sink unwritten)} = (1);
  delete $channels{$id} unless $channel->{stdout} || $channel->{stderr};
}

sub serve {
  my ($id, $channel, $readable, $writable) = @_;
  my $ready = sub { $channel->{$_[0]} && vec $readable, fileno $channel->{$_[0]}, 1 };
  if ($channel->{sink} && vec($writable, fileno $channel->{sink}, 1) && length $channel->{unwritten}) {
    my $written = syswrite($channel->{sink}, $channel->{unwritten}) // ($! == EAGAIN ? 0 : length $channel->{unwritten});
    substr $channel->{unwritten}, 0, $written, '';
    send_frame($id, 'a') unless length $channel->{unwritten};
  }
  for my $stream ('stdout', 'stderr') { forward($id, $channel, $stream) if $ready->($stream) }
  end_command($id, $channel) if $ready->('status');
  if ($ready->('listener') && accept my $socket, $channel->{listener}) {
    relay(++$next_accepted, $socket);
    send_frame($id, 'n', $next_accepted);
  }
}

sub main {
  $0 = 'millwright';
  umask 022;
  $SIG{PIPE} = 'IGNORE';
  syscall $call{prctl}, 4, 0;    # PR_SET_DUMPABLE: commands run as this user, and must not reach its pipes or memory
  send_frame(0, 'y');
  while (1) {
    my ($readable, $writable) = ("\1", '');
    for my $channel (values %channels) {
      my @watched = ('status', 'listener', $channel->{paused} ? () : ('stdout', 'stderr'));
      vec($readable, fileno $_, 1) = 1 for grep { $_ } map { $channel->{$_} } @watched;
      vec($writable, fileno $channel->{sink}, 1) = 1 if $channel->{sink} && length $channel->{unwritten};
    }
    next if select($readable, $writable, undef, %keepers ? 0.2 : undef) < 0;
    serve($_, $channels{$_}, $readable, $writable) for keys %channels;
    if (vec $readable, 0, 1) {
      sysread STDIN, $inbox, 4 * CHUNK, length $inbox or quit(0);
      while (length $inbox >= 9 && length $inbox >= 9 + unpack 'N', $inbox) {
        receive(unpack 'x4 N a a*', substr $inbox, 0, 9 + unpack('N', $inbox), '');
      }
    }
    while ((my $ended = waitpid -1, WNOHANG) > 0) { delete $keepers{$ended} }
    watch() if %keepers;
  }
}
