#!/bin/bash
# All readers of a series' folder come to the same checkpoint: a restart, Python and the tools.

# shellcheck source=tests/series/readers.sh
. "$(dirname "$0")/readers.sh"

# Each row has a state, and the outcome of a restart. The function of that name makes the state in
# the working folder, from a run with a record that has kept the steps 10, 20 and 30. A third column
# is for Python, which meets damage in the data only after its choice. The tools meet it in their
# open, since these checkpoints are small.
table='
sound                           | step 30
times_reversed                  | step 30
record_absent                   | step 30
record_damaged                  | step 30
record_empty                    | step 30
record_with_unknown_line        | step 30
record_of_later_format          | refused
record_with_damaged_format      | step 30
record_unreadable               | refused
aside_pending                   | step 10
aside_half_done                 | step 10
aside_of_all_pending            | empty
aside_in_damaged_record         | step 30
went_back                       | step 15
started_afresh                  | empty
writer_died                     | step 40
old_step_rewritten              | step 30
old_step_rewritten_no_record    | step 10
old_step_defragmented           | step 30
old_step_defragmented_no_record | step 10
old_generation_damaged          | step 30
released_milestones             | step 370
released_went_back              | step 30
released_went_back_cut          | step 25
released_afresh                 | step 20
newest_header_damaged           | step 20
newest_data_damaged             | step 20 | step 30, damaged
newest_cut                      | step 20
newest_cut_no_record            | step 20
newest_unclosed                 | step 30
newest_lacks_first_file         | step 20
newest_lacks_later_file         | step 20
newest_too_new                  | refused
newest_unreadable               | refused
newest_unreadable_no_record     | refused
oldest_unreadable               | step 30
oldest_unreadable_no_record     | refused
rewritten_unreadable_no_record  | refused
oldest_looping_no_record        | refused
oldest_dangling_no_record       | step 30
oldest_too_new_no_record        | step 30
all_cut                         | refused
newest_linked                   | step 30
newest_dangling                 | refused
later_file_dangling             | refused
oldest_dangling                 | step 30
only_dangling                   | refused
only_misnamed                   | refused
only_misspelt                   | refused
only_misnamed_link              | refused
only_misnamed_text              | empty
only_backup                     | empty
only_archive                    | refused
only_compressed                 | refused
misnamed_beside_sound           | step 30
compressed_beside_sound         | step 20
directory_as_newest             | step 30
only_directory                  | empty
text_as_newest                  | step 30
only_text                       | refused
leftovers_beside_sound          | step 30
only_leftovers                  | empty
only_foreign_files              | empty
nothing                         | empty
'

sample() { rm -r run && unpack "$1"; }
nothing() { rm -r run && mkdir run; }
only_as() { mv $s30 kept && nothing && mv kept "run/$1"; }
sound() { :; }
times_reversed() { touch -d @3000 $s10 && touch -d @2000 $s20 && touch -d @1000 $s30; }

record_absent() { rm $record && times_reversed; }
record_damaged() { sed -i 's/^newest /newest 1/' $record; }
record_empty() { : >$record; }
record_with_unknown_line() { edit_record '1a colour 20 to 30' && old_step_rewritten; }
record_of_later_format() { edit_record '1s/1$/2/'; }
record_with_damaged_format() { sed -i '1s/1$/2/' $record; }
record_unreadable() { chmod 0 $record; }
aside_pending() { edit_record '1a aside 11 to 30 in 0'; }
aside_half_done() {
    edit_record '1a aside 11 to 30 in 1'
    mkdir -p run/set-aside/1
    mv $s30 run/set-aside/1
}
aside_of_all_pending() { edit_record '1a aside 0 to 30 in 0'; }
aside_in_damaged_record() { sed -i '1a aside 11 to 30 in 0' $record; }
went_back() { steps run restart=10 15; }
started_afresh() { steps run restart=no; }
writer_died() { steps run "" 40 die; }

old_step_rewritten() { steps other "" 10 && cp other/step-* run; }
old_step_rewritten_no_record() { old_step_rewritten && rm $record; }
old_step_defragmented() { siondefrag $s10 compact && sionmv compact $s10; }
old_step_defragmented_no_record() { old_step_defragmented && rm $record; }
old_generation_damaged() {
    rm $record
    perl -0777 -pi -e 's/(libsion\n.{47})./$1\x7f/s or die' $s10
}

released_milestones() { sample milestones; }
released_went_back() { sample went-back; }
# Step 25 was written after the steps 40 and 50 too.
released_went_back_cut() { sample went-back && truncate -s -10 $s30; }
released_afresh() { sample afresh; }

newest_header_damaged() { overwrite $s30 60 damage; }
newest_data_damaged() { perl -0777 -pi -e 's/\xbd\x0b\0{6}/damaged!/ or die' $s30; } # element 5
newest_cut() { truncate -s -10 $s30; }
newest_cut_no_record() { newest_cut && rm $record; }
newest_unclosed() { cp "$top_srcdir/tests/corpus/unclosed.sion" $s40; }
newest_lacks_first_file() { sample parity && rm $s30 "$s30"_PARITY*; }
newest_lacks_later_file() { sample parity && rm $s30.000002 "$s30"_PARITY*; }
newest_too_new() { overwrite $s30 16 '\x09\0\0\x09'; }
newest_unreadable() { chmod 0 $s30; }
newest_unreadable_no_record() { newest_unreadable && rm $record; }
oldest_unreadable() { chmod 0 $s10; }
oldest_unreadable_no_record() { oldest_unreadable && rm $record; }
rewritten_unreadable_no_record() { old_step_rewritten_no_record && oldest_unreadable; }
oldest_looping_no_record() { rm $s10 $record && ln -s "${s10#run/}" $s10; }
oldest_dangling_no_record() { oldest_dangling && rm $record; }
oldest_too_new_no_record() { overwrite $s10 16 '\x09\0\0\x09' && rm $record; }
all_cut() { truncate -s -10 $s10 $s20 $s30; }

newest_linked() { mv $s30 archived && ln -s ../archived $s30; }
newest_dangling() { ln -sf ../unmounted/file $s30; }
later_file_dangling() { newest_lacks_later_file && ln -s ../unmounted/file $s30.000002; }
oldest_dangling() { ln -sf ../unmounted/file $s10; }
only_dangling() { nothing && newest_dangling; }
only_misnamed() { only_as step-30.sion; }
only_misspelt() { only_as Step_0030.dat; }
only_misnamed_link() { nothing && ln -s ../unmounted/file run/step-30.sion; }
only_misnamed_text() { nothing && echo notes >run/step-30.sion; }
only_backup() { only_as step-0000000030.sion.bak; }
only_archive() { tar -cf kept $s30 && nothing && mv kept $s30.tar; }
only_compressed() { gzip $s10 $s20 $s30; }
misnamed_beside_sound() { cp $s30 run/step-40.sion; }
compressed_beside_sound() { gzip $s30; }

directory_as_newest() { mkdir $s40; }
only_directory() { nothing && directory_as_newest; }
text_as_newest() { echo notes >$s40; }
only_text() { nothing && text_as_newest; }
leftovers_beside_sound() { cp $s30 $s40.sion-new; }
only_leftovers() { only_as step-0000000040.sion.sion-new; }
only_foreign_files() { nothing && echo notes | tee run/notes.txt >run/step-by-step.txt; }

# These print an outcome as steps.c does.
restart_takes() {
    as_user steps "$1" quiet || true
}

sionls_takes() {
    { as_user sionls --series --json "$1" || true; } | sed -n \
        -e 's/.*"restart": \([0-9][0-9]*\).*/step \1/p;t' \
        -e 's/.*"refusal": ".*/refused/p;t' -e 's/.*"refusal": null.*/empty/p;t'
}

sionverify_takes() {
    local said status=0
    said=$(as_user sionverify "$1" 2>&1) || status=$?
    if [[ $said =~ "a restart takes "(step [0-9]+) ]]; then
        echo "${BASH_REMATCH[1]}$( ((status == 0)) || echo ", damaged")"
    elif [[ $status == 1 && $said == *"a restart would be refused"* ]]; then
        echo refused
    elif [[ $status == 1 && $said =~ "no checkpoint"|"not that of a series" ]]; then
        echo empty
    else
        echo "$said"
    fi
}

touch locked
chmod 0 locked
modes_count=$(as_user bash -c '[[ -r locked ]] || echo yes' || true)
if ! as_user true; then
    as_user() { "$@"; }
fi

states=() restarts=() pythons=()
while IFS='|' read -r state restart in_python; do
    if [[ $state == *unreadable* && ! $modes_count ]]; then
        echo "SKIP: $state, as every file can be read"
    elif [[ $state ]]; then
        states+=("$state") restarts+=("$restart") pythons+=("${in_python:-$restart}")
        mkdir "$state"
        cd "$state"
        steps run keep=all 10 20 30
        "$state"
        cd ..
    fi
done < <(sed -E 's/ *\| */|/g' <<<"$table") >/dev/null

before=$(snapshot)
wrong=()

# judge STATE READER GOT EXPECTED
judge() {
    [[ $3 == "$4" ]] || wrong+=("$1: $2 gives '$3', and not '$4'")
}

if has_python; then
    mapfile -t taken < <(python_takes "${states[@]/%//run}")
    for i in "${!states[@]}"; do
        judge "${states[i]}" Python "${taken[i]-}" "${pythons[i]}"
    done
fi
for i in "${!states[@]}"; do
    state=${states[i]}
    judge "$state" sionls "$(sionls_takes "$state/run")" "${restarts[i]}"
    judge "$state" sionverify "$(sionverify_takes "$state/run")" "${restarts[i]}"
    judge "$state" "a restart" "$(restart_takes "$state/run")" "${restarts[i]}"
done
((${#wrong[@]} == 0)) || fail "$(printf '\n%s' "${wrong[@]}")"
diff <(echo "$before") <(snapshot) || fail "a reader has changed a folder"
