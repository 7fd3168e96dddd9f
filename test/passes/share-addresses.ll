; RUN: cuda2ir %s -arch=sm_90 --passes='function(cuda2ir-share-addresses)' | FileCheck %s

target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @rows(
; CHECK: [[NEXT:%.*]] = getelementptr i8, ptr %first, i64 2048
; CHECK-NEXT: store float 2.0{{.*}}, ptr [[NEXT]]
define void @rows(ptr %tile, i32 %row, i32 %column, i1 %again) {
  br label %loop
loop:
  %start = shl nuw i32 %row, 7
  %i = or disjoint i32 %start, %column
  %wide = zext i32 %i to i64
  %first = getelementptr float, ptr %tile, i64 %wide
  store float 1.0, ptr %first
  %later = or disjoint i32 %row, 4
  %start2 = shl nuw i32 %later, 7
  %i2 = or disjoint i32 %start2, %column
  %wide2 = zext i32 %i2 to i64
  %second = getelementptr float, ptr %tile, i64 %wide2
  store float 2.0, ptr %second
  br i1 %again, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @mayWrap(
; CHECK: store float 2.0{{.*}}, ptr %second
define void @mayWrap(ptr %tile, i32 %i, i1 %again) {
  br label %loop
loop:
  %wide = zext i32 %i to i64
  %first = getelementptr float, ptr %tile, i64 %wide
  store float 1.0, ptr %first
  %i2 = add i32 %i, 512
  %wide2 = zext i32 %i2 to i64
  %second = getelementptr float, ptr %tile, i64 %wide2
  store float 2.0, ptr %second
  br i1 %again, label %loop, label %done
done:
  ret void
}
