# The git side of a workspace, run inside the sandbox so that the host never reads or writes an agent's files.
# Snapshots are made with /millwright/git, which holds one commit. Commands have a repository of their own, in $own.
set -e
export GIT_DIR=/millwright/git GIT_WORK_TREE=/workspace GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 LC_ALL=C
shared=$HOME/.millwright/checkout
made=$GIT_DIR/made
own=/workspace/.git
READ_CHANGES='sub changes { my ($file, %changes) = @_; while (my $how = <$file>) { $changes{$how . <$file>} = 1 } \%changes }'

init() {
  mkdir -p $GIT_DIR/{refs/heads,info,objects/{info,pack}}
  echo 'ref: refs/heads/work' >$GIT_DIR/HEAD
  printf '%s\n' '[core]' 'repositoryformatversion = 0' 'fsync = none' 'compression = 1' 'quotePath = false' \
    "excludesFile = $GIT_DIR/litter" 'attributesFile = /dev/null' 'hooksPath = /dev/null' '[gc]' 'auto = 0' \
    '[checkout]' 'workers = 0' 'thresholdForParallelism = 2000' >$GIT_DIR/config
  printf '%s' "$LITTER" >$GIT_DIR/litter
  : >$GIT_DIR/info/exclude
  [ -z "$LFS_FILTER" ] || printf '%s' "$LFS_FILTER" >$GIT_DIR/lfs-filter.pl
  lfs_config >>$GIT_DIR/config
}

lfs_config() {
  [ ! -e $GIT_DIR/lfs-filter.pl ] ||
    printf '%s\n' '[filter "lfs"]' "process = perl $GIT_DIR/lfs-filter.pl $GIT_DIR/lfs $shared/lfs" 'required = true'
}

# Takes submodules' packs and LFS objects from standard input. Each follows a line with its name and size.
receive_external() {
  init
  mkdir -p $GIT_DIR/lfs
  perl -e '
    while (my ($name, $left) = split " ", <STDIN>) {
      open my $to, $name eq "pack" ? "| git index-pack --stdin >/dev/null" : ">$ENV{GIT_DIR}/lfs/$name" or die $!;
      while ($left > 0) { $left -= read(STDIN, my $part, $left < 2**20 ? $left : 2**20) || die "cut short"; print $to $part }
      close $to or die "$name: $!";
    }'
}

# in_submodule PATH COMMAND...: a submodule shares the objects and has an index of its own. One that is gone is passed over.
in_submodule() (
  submodule=$1
  shift
  export GIT_WORK_TREE=/workspace/$submodule GIT_INDEX_FILE=$GIT_DIR/modules/${submodule//\//%2f}
  [ ! -L "$GIT_WORK_TREE" ] && cd "$GIT_WORK_TREE" 2>/dev/null || return 0
  "$@"
)

# in_submodules COMMAND...: runs it in each submodule that has its files, the nested ones first. It sets `commit`.
in_submodules() {
  [ -e $GIT_DIR/submodules ] || return 0
  local entries at
  mapfile -td '' entries <$GIT_DIR/submodules
  for ((at = ${#entries[@]} - 2; at >= 0; at -= 2)); do
    commit=${entries[at]} in_submodule "${entries[at + 1]}" "$@"
  done
}

# Checks out FILLED and notes SUBMODULES. Both are pairs of a commit and a path.
fill_submodules() {
  ((${#SUBMODULES[@]})) || return 0
  printf '%s\0' "${SUBMODULES[@]}" >$GIT_DIR/submodules
  mkdir -p $GIT_DIR/modules
  set -- "${FILLED[@]}"
  while (($#)); do
    in_submodule "$2" git read-tree --reset -u "$1"
    shift 2
  done
}

empty_submodule() { git read-tree --reset -u "$(git hash-object -t tree /dev/null)"; }

# check_out TREE [SHARED_TREE], with a pack of the objects that the shared checkout lacks on standard input.
check_out() {
  init
  if [ -n "$2" ]; then
    echo "$shared/objects" >$GIT_DIR/objects/info/alternates
    cp -p "$shared"/{index,made} $GIT_DIR
    [ ! -d "$shared/modules" ] || cp -rp "$shared/modules" $GIT_DIR
  fi
  [ -n "$NO_PACK" ] || git index-pack --stdin >/dev/null
  for path in "${EMPTIED[@]}"; do in_submodule "$path" empty_submodule; done
  [ "$1" = "$2" ] || git read-tree --reset -u $2 "$1"
  fill_submodules
  [ ! -e "$HOME/.millwright/exclude" ] || cp "$HOME/.millwright/exclude" $GIT_DIR/info/exclude
  GIT_AUTHOR_DATE='@946684800 +0000' GIT_COMMITTER_DATE='@946684800 +0000' \
    git -c user.name=Millwright -c user.email=millwright@localhost commit-tree -m Checkout "$1" >$GIT_DIR/refs/heads/work
}

# borrowing_repository FOLDER [STORE...]: an empty repository that has the checkout's objects, and those of the stores.
borrowing_repository() {
  mkdir -p "$1"/{refs/{heads/millwright,tags},info,hooks,objects/{info,pack}}
  printf '%s\n' $GIT_DIR/objects "${@:2}" >"$1/objects/info/alternates"
  printf '%s\n' '[core]' 'repositoryformatversion = 0' 'logAllRefUpdates = true' 'quotePath = false' \
    "excludesFile = $GIT_DIR/litter" '[gc]' 'auto = 0' '[user]' 'name = Millwright' 'email = millwright@localhost' >"$1/config"
  [ ! -e $GIT_DIR/submodules ] || printf '%s\n' '[submodule]' 'active = .' >>"$1/config"
  lfs_config >>"$1/config"
}

# Gives a submodule a repository as after a shallow clone, so that `git submodule update` finds nothing to do.
own_submodule() {
  folder=$own/modules/${GIT_INDEX_FILE##*/}
  borrowing_repository "$folder"
  echo $commit >"$folder/HEAD"
  echo $commit >"$folder/shallow"
  cp -p "$GIT_INDEX_FILE" "$folder/index"
  echo "gitdir: $folder" >.git
}

# Makes the workspace's own repository, which borrows all its objects. With BASE_TREE it has the history up to the
# commit TARGET, then a commit of that tree, and then one of the files unless they are to be UNCOMMITTED.
own_repository() (
  shopt -s nullglob
  stores=(/millwright/history/*)
  borrowing_repository $own "${stores[@]}"
  in_submodules own_submodule
  echo 'ref: refs/heads/millwright/work' >$own/HEAD
  cp -p $GIT_DIR/index $own
  cp $GIT_DIR/info/exclude $own/info
  read -r head <$GIT_DIR/refs/heads/work
  export GIT_DIR=$own
  [ -z "$BASE_TREE" ] || add_history
  echo "$head" >$own/refs/heads/millwright/work
)

# Sets `head`. The refs `target` and `base` are neither branches nor tags, so that no tool takes them for a release.
add_history() {
  for store in "${stores[@]}"; do
    [ ! -s "$store/packed-refs" ] || cat "$store/packed-refs" >>$own/packed-refs
    [ ! -s "$store/shallow" ] || cat "$store/shallow" >>$own/shallow
  done
  { read -r tree && read -r target_tree || true; } < <(git rev-parse "$head^{tree}" ${TARGET:+"$TARGET^{tree}"})
  base=$TARGET
  [ "$BASE_TREE" = "$target_tree" ] || base=$(git commit-tree ${TARGET:+-p $TARGET} -m 'Earlier work of this run' "$BASE_TREE")
  head=$base
  if [ "$tree" != "$BASE_TREE" ] && [ -n "$UNCOMMITTED" ]; then
    git read-tree -i -m "$BASE_TREE"
  elif [ "$tree" != "$BASE_TREE" ]; then
    head=$(git commit-tree -p "$base" -m 'The change' "$tree")
  fi
  echo "$base" >$own/refs/base
  echo "${TARGET:-$base}" >$own/refs/target
  [ -z "$TARGET" ] || [ -z "$BRANCH" ] || printf "$TARGET refs/%s/%s\n" heads "$BRANCH" remotes/origin "$BRANCH" >>$own/packed-refs
}

# rewrite TREE: other attributes, such as line endings, also change files whose blobs are the same.
rewrite() {
  rm $GIT_DIR/index
  git read-tree --reset -u "$1"
}

# check_out_reference TREE NAME
check_out_reference() {
  export GIT_WORK_TREE=/reference/$2
  mkdir "$GIT_WORK_TREE"
  cd "$GIT_WORK_TREE"
  check_out "$1"
}

# Git reads again every file that is as young as its index, so those are made older.
settle() {
  age_files
  in_submodules age_files
  refresh
}

age_files() {
  git ls-files -z | perl -0ne 'chomp; print "$_\0" if (lstat)[9] >= $^T - 2' | xargs -0r touch -hc -d '1 minute ago' --
}

refresh_index() { git update-index -q --refresh || true; }

refresh() {
  refresh_index
  in_submodules refresh_index
}

share() {
  settle
  remember_changes
  mkdir -p "$shared"
  mv $GIT_DIR/{objects,index,made} "$shared"
  for name in lfs modules; do [ ! -e $GIT_DIR/$name ] || mv $GIT_DIR/$name "$shared"; done
}

# Starts from the checkout's index each time, so that what was staged earlier has no say.
unstage() {
  export GIT_INDEX_FILE=$GIT_DIR/staged
  [ ! -e $GIT_INDEX_FILE.lock ] || rm $GIT_INDEX_FILE.lock
  [ $GIT_DIR/index -ef $GIT_INDEX_FILE ] || ln -f $GIT_DIR/index $GIT_INDEX_FILE
  [ ! -e $GIT_DIR/submodules ] || pin_submodules
}

# A submodule stays at its commit for as long as its folder is there, whatever is done to its repository.
pin_submodules() {
  git ls-files -z --stage | perl -0ne 'chomp; print "$1\0" if /^160000 [^\t]*\t(.*)/s && !-l $1 && -d _' |
    git update-index -z --assume-unchanged --stdin
}

add() {
  # 1 is a file that git cannot hold, such as an unreadable one.
  git add "$1" --ignore-errors 2>$GIT_DIR/errors || [ $? = 1 ] || { cat $GIT_DIR/errors >&2 && false; }
}

# Project generators run `git init`, and git would leave such a folder's files out. It takes the folder for an
# ordinary one if the index has an entry there, and drops that entry as the file is missing.
add_all() {
  add --all
  [ -s $GIT_DIR/errors ] && grep -qE 'embedded git repository|commit checked out' $GIT_DIR/errors || return 0
  unstage
  untracked | EMPTY=$(git hash-object /dev/null) perl -0ne 'chomp; print "100644 $ENV{EMPTY}\t$_.millwright\0" if m{/$}' >$GIT_DIR/seeds
  git update-index -z --index-info <$GIT_DIR/seeds
  add --all
}

# Stages the files in NAMED, whatever ignores them. Folders, and paths behind a link, are passed over.
add_named() {
  ((${#NAMED[@]})) || return 0
  printf '%s\0' "${NAMED[@]}" | perl -0ne '
    chomp;
    my $path = $_;
    next unless -l $path || -f $path;
    while ($path =~ m{/}g) { next LINE if -l substr $path, 0, pos($path) - 1 }
    print "$path\0"' | git update-index -z --add --replace --stdin
}

# remember_changes [PATH...]: notes how tracked and named files differ from the commit now. A snapshot leaves them out
# unless they change again.
remember_changes() (
  unstage
  add --update
  add_named
  git --literal-pathspecs diff-index --cached -z --no-renames HEAD -- "$@" >>"$made"
)

# Notes the named files that came with the dependencies, if there are any.
remember_named() {
  for path in "${NAMED[@]}"; do
    if [ -f "$path" ]; then remember_changes && return; fi
  done
}

untracked() { git ls-files -z --others --exclude-standard "$@"; }
as_patterns() { perl -0ne 'chomp; s/([*?\[\\ ])/\\$1/g; tr/\n/?/; print "/$_\n"'; }

# Keeps the NUL-separated paths on standard input out of snapshots.
exclude() {
  patterns=$(as_patterns)
  printf '%s\n' "$patterns" >>$GIT_DIR/info/exclude
  # An agent may have done anything to its own repository.
  [ ! -f $own/info/exclude ] || printf '%s\n' "$patterns" >>$own/info/exclude || true
}

# Keeps all that has been written so far out of snapshots, and prints the tracked files among it.
leave_out() {
  untracked | exclude
  touch "$made"
  cp "$made" "$made.before"
  remember_changes
  perl -0e "$READ_CHANGES"'
    my ($before, $now) = map { open my $file, "<", $_; changes($file) } @ARGV;
    /^:[1-9][^\0]*\0(.*)/s and print $1 for grep { !$before->{$_} } keys %$now
  ' "$made.before" "$made"
}

# Stages the files as they are now, without those that `leave_out` noted, unless they are in KEPT.
stage() {
  unstage
  add_all
  add_named
  if [ -s "$made" ]; then
    git diff-index --cached -z --no-renames HEAD | perl -0e "$READ_CHANGES"'
      open my $made, "<", shift;
      my ($now, %kept) = (changes(\*STDIN), map { ("$_\0", 1) } @ARGV);
      /^:(\d+) \d+ (\w+) [^\0]*\0(.*)/s and !$kept{$3} and print "$1 $2\t$3" for grep { $now->{$_} } keys %{ changes($made) }
    ' "$made" "${KEPT[@]}" | git update-index -z --index-info
  fi
}

changes() {
  stage
  git diff-index --cached -z --no-renames --name-status HEAD
}

# Stages each stash of the workspace's own repository that still applies, newest first. No setting of that repository is read.
stage_stashes() {
  [ -f $own/logs/refs/stash ] || return 0
  for stash in $(tac $own/logs/refs/stash | cut -d' ' -f2 | grep -xE -m20 '[0-9a-f]{40}'); do
    for commits in "$stash^ $stash" "--root $stash^3"; do
      GIT_ALTERNATE_OBJECT_DIRECTORIES=$own/objects git diff-tree -p --binary --no-commit-id $commits | git apply --cached || true
    done
  done 2>/dev/null
}

# Succeeds while the workspace has an older version checked out, as in a bisect.
is_on_older_commit() {
  GIT_DIR=$own timeout 10 git merge-base --is-ancestor refs/base HEAD 2>/dev/null && return 1
  [ $? = 1 ]
}

# snapshot LAST_TREE [unfinished]: prints the tree's id and, if it is new, a pack of what the last one lacks.
snapshot() {
  if [ -n "$2" ] && is_on_older_commit; then echo "$1" && return; fi
  stage
  [ -z "$2" ] || stage_stashes
  tree=$(git write-tree)
  echo "$tree"
  [ "$tree" = "$1" ] || printf '%s\n^%s\n' "$tree" "$1" | git pack-objects -q --revs --stdout --window=0 --threads=1
}

# place PATH: prints where it leads, then that file's attributes and the rule that ignores it, as git gives them.
place() {
  real=$(realpath -m -- "$1")
  printf '%s\0' "$real"
  [[ $real == "$GIT_WORK_TREE"/* ]] || return 0
  git check-attr -z filter working-tree-encoding -- "$real"
  git check-ignore -zv --stdin < <(printf '%s\0' "$real") 2>/dev/null || true
}

# Prints those of the NUL-separated paths on standard input that are files.
files_among() { perl -0ne 'chomp; print "$_\0" if -f'; }

# Prints one file in each of the NUL-separated folders on standard input that has any.
first_files() {
  while IFS= read -rd '' folder; do
    [ ! -d "$folder" ] || find "./$folder" -mindepth 1 ! -type d -printf "%p\0" -quit | cut -zb 3-
  done
}

# Prints the files in which a submodule differs from its commit, each after a word that changes when the file does.
# A new file has one word for good, since builds write theirs again. What the project itself ignores is left out.
submodule_changes() {
  rules=/workspace/.gitignore
  [ -f $rules ] || rules=/dev/null
  git ls-files -z -t --modified --others --exclude-standard --exclude-from=$rules | FOLDER=$submodule perl -0ne '
    chomp;
    my ($tag, $path) = split / /, $_, 2;
    next if -d $path && $tag ne "?";
    print $tag eq "?" ? "new" : join("-", "changed", (lstat $path)[7, 9]), " $ENV{FOLDER}/$path\0"'
}

# Access times tell which of the project's own files and folders `setup` looks at.
start_trace() {
  git config core.trustCtime false
  settle
  git ls-tree -rtz --name-only HEAD >$GIT_DIR/tracked
  xargs -0r touch -hca -d @1 -- <$GIT_DIR/tracked
  # Under Docker the root is not ours, and so counts as listed.
  [ ! -O . ] || touch -a -d @1 .
  own_repository
  git config -f $own/config core.trustCtime false
}

# Prints NUL-separated paths, each after a letter: Read, Listed or Changed by `setup`.
# A lone U says that the file system keeps no access times.
end_trace() {
  perl -0e '
    utime 1, time, "$ENV{GIT_DIR}/HEAD"; open my $probe, "<", "$ENV{GIT_DIR}/HEAD"; <$probe>;
    print "U\0" if (stat $probe)[8] == 1;
    for (@paths = (".", <STDIN>)) { chomp; print -d _ ? "L" : "R", "$_\0" if (lstat)[8] > 1 && !-l _ }' <$GIT_DIR/tracked
  git diff --name-only -z --no-renames HEAD | perl -0pe '$_ = "C$_"'
}

# Removes the tracked files, leaving the layer.
keep_dependencies() {
  mkdir -p "$HOME/.millwright"
  git ls-files -z --others --directory | as_patterns >"$HOME/.millwright/exclude"
  in_submodules remove_submodule
  remove_paths <$GIT_DIR/tracked
}

remove_paths() { perl -0e 'for (reverse <STDIN>) { chomp; unlink or rmdir }'; }

remove_submodule() {
  git ls-tree -rtz --name-only $commit | remove_paths
  rm -rf .git
}
