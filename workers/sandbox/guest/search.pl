# The walk behind the grep and glob tools. It prints the matches, and then a line for each kind of place that it did
# not look in: NUL, the kind, their number and the first few, with NULs between.
use strict;

my ($tool, $start, $pattern, $most_depth, $lists_folders) = @ENV{qw(TOOL START PATTERN DEPTH FOLDERS)};
my %is_install = map { $_ => 1 } split ' ', $ENV{INSTALL_FOLDERS};
my (%passed_over, $tracked, $submodules, $out, $is_full);

sub pass_over { push @{ $passed_over{ $_[0] } }, $_[1]; return }

sub git_fields { local $/ = "\0"; map { chomp; $_ } `git $_[0] 2>/dev/null` }

# A folder that is named like one of installed packages is source if git tracks a file in it.
sub is_tracked {
  $tracked //= [git_fields 'ls-files -z -- ' . join ' ', map { "':(glob)**/$_/**'" } keys %is_install];
  scalar grep { index($_, "$_[0]/") == 0 } @$tracked;
}

sub is_submodule {
  $submodules //= { map { s/^.*\n//r => 1 } git_fields q{config -z -f .gitmodules --get-regexp '\.path$'} };
  $submodules->{ $_[0] };
}

sub put { print $out $_[0] or $is_full = 1 }

sub search_file {
  my ($path) = @_;
  open my $file, '<', $path or return pass_over(unreadable => $path);
  sysread $file, my $head, 8192;
  return pass_over(binary => $path) if $head =~ /\0/;
  return pass_over(lfs => $path) if $head =~ m{\Aversion https://git-lfs\S+\n(.*\n)*oid sha256:};
  put $path eq '-' ? "./-\0" : "$path\0";
}

# $below is the path from the start, which is what a glob is matched against.
sub is_match { utf8::decode(my $below = $_[0]); $below =~ $pattern }

sub walk {
  my ($folder, $below, $depth) = @_;
  opendir my $handle, $folder or return pass_over(unreadable => $folder);
  my @names = sort grep { !/\A\.\.?\z/ && ($_ ne '.git' || $ENV{WITH_GIT}) } readdir $handle;
  closedir $handle;
  return pass_over(submodule => $folder) if !@names && is_submodule($folder);
  for my $name (@names) {
    return if $is_full;
    my $path = $folder eq '.' ? $name : ($folder =~ s{/\z}{}r) . "/$name";
    if (!-d $path) {
      if ($tool eq 'glob') { put "$path\n" if is_match("$below$name") }
      elsif (-f _) { search_file($path) }
      next;
    }
    put "$path/\n" if $lists_folders && is_match("$below$name");
    next if $most_depth && $depth >= $most_depth;
    if ($is_install{$name} && !is_tracked($path)) { pass_over(install => $path) }
    elsif (-l $path) { pass_over(link => $path) }
    else { walk($path, "$below$name/", $depth + 1) }
  }
}

if (!-e $start) { print "\0missing\0", 1, "\0$start\n"; exit }

# With -a, grep keeps the lines that are not UTF-8. /dev/null lets it judge the pattern when there is no file.
my $find = $tool eq 'grep' ? 'xargs -0 grep -anHP -e "$PATTERN" -- /dev/null | ' : '';
open $out, '|-', 'bash', '-c', qq{($find head -n "\$MOST_LINES") 2> >(grep -v '^xargs: ' | head -n 5) | cut -b "1-\$MOST_BYTES" | tr -d '\\0'}
  or die "bash: $!";
$SIG{PIPE} = 'IGNORE';
if ($tool eq 'glob') { utf8::decode($pattern); $pattern = qr/$pattern/ }
if (-d $start) { walk($start, '', 1) }
elsif ($tool eq 'glob') { put "$start\n" if $ENV{IS_PLAIN} }
elsif (-f _) { search_file($start) }
else { pass_over(unreadable => $start) }
close $out;

for my $kind (sort keys %passed_over) {
  my @paths = @{ $passed_over{$kind} };
  print join("\0", '', $kind, scalar @paths, splice @paths, 0, 5) =~ tr/\n/?/r, "\n";
}
