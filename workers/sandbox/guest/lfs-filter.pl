# Git's `lfs` filter inside a sandbox. Its arguments are folders of objects, each named by its SHA-256. It turns a
# pointer into such an object and back, and passes anything else through, so that a changed file shows as changed.
# An image may have perl without any module.

my @stores = @ARGV;
my $has_digest = eval { require Digest::SHA };
my $VERSION = 'version https://git-lfs.github.com/spec/v1';
my $PACKET_BYTES = 65516;
binmode $_ for \*STDIN, \*STDOUT;

# The packets up to the next flush, joined. Git ends the filter by closing its input.
sub receive {
  my $all = '';
  while (1) {
    read(STDIN, my $length, 4) or exit;
    return $all unless hex $length;
    read STDIN, $all, hex($length) - 4, length $all;
  }
}

sub packet { printf '%04x%s', length($_[0]) + 4, $_[0] }
sub flush { local $| = 1; print '0000' }
sub send_lines { packet "$_\n" for @_; flush }
sub stored { (grep { -f } map { "$_/$_[0]" } @stores)[0] }

sub sha256 {
  return Digest::SHA::sha256_hex($_[0]) if $has_digest;
  my $answer = "/tmp/.lfs-$$";
  open my $program, '|-', "sha256sum >$answer" or die $!;
  print $program $_[0];
  close $program;
  substr `cat $answer; rm $answer`, 0, 64;
}

receive;
send_lines 'git-filter-server', 'version=2';
receive;
send_lines 'capability=clean', 'capability=smudge';

while (1) {
  my ($command) = receive =~ /^command=(\w+)/;
  my $content = receive;
  my $object;
  if ($command eq 'clean') {
    my $oid = sha256 $content;
    $content = "$VERSION\noid sha256:$oid\nsize " . length($content) . "\n" if length $content && stored $oid;
  } elsif ($content =~ /\A\Q$VERSION\E\noid sha256:([0-9a-f]{64})\nsize ([1-9]\d*)\n\z/) {
    my ($size, $file) = ($2, stored $1);
    open $object, '<', $file or die $! if $file && -s $file == $size;
  }
  send_lines 'status=success';
  if ($object) { while (read $object, my $part, $PACKET_BYTES) { packet $part } }
  else { packet substr $content, 0, $PACKET_BYTES, '' while length $content }
  flush;
  flush;
}
